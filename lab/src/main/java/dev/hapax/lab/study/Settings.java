package dev.hapax.lab.study;

import dev.hapax.lab.scheme.ServerSettings;
import java.util.List;
import java.util.Set;

/**
 * What to measure.
 *
 * @param epochChunks empty for the server's default and a length that suits the workload
 * @param budget the most stored bytes, as a multiple of what exact deduplication stores
 */
public record Settings(
    long seed,
    ServerSettings server,
    Set<Family> families,
    boolean linking,
    List<Integer> thresholds,
    List<Double> blowups,
    List<Long> epochChunks,
    int dummyPercent,
    int sketchWidth,
    int tableEntries,
    double budget) {}

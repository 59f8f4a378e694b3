package dev.hapax.lab.study;

import dev.hapax.lab.leak.Linking;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that a run found. The JSON output is this record. */
public record Results(
    int version,
    Settings settings,
    List<Input> inputs,
    int distinctChunks,
    long distinctBytes,
    @Nullable Target target,
    List<Row> rows,
    List<Linking> linking,
    Recommendation recommendation) {
  static final int VERSION = 1;

  public record Input(String name, String readAs, int chunks, int distinctChunks, long bytes) {}

  /**
   * The version that the attacks try to recover.
   *
   * @param chunks the number of distinct chunks in the last version
   * @param shared how many of those the known version has too, which bounds what an attack can name
   */
  public record Target(String known, int chunks, int shared) {}
}

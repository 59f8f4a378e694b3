package dev.hapax.lab.study;

import dev.hapax.lab.leak.Attack;
import dev.hapax.lab.leak.FrequencyTable;
import dev.hapax.lab.leak.HostView;
import dev.hapax.lab.scheme.TagTable;
import dev.hapax.lab.scheme.Windows;
import dev.hapax.lab.workload.Version;
import dev.hapax.lab.workload.Workload;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;

/** An attacker who holds one version in plaintext, and watches the upload of the last. */
final class Attacker {
  record Recovered(int byFrequency, int byLocality) {}

  private final Version known;
  private final int chunks;
  private final BitSet wanted;
  private final long seed;
  private final Map<Integer, FrequencyTable> knownByWindow = new HashMap<>();

  Attacker(Workload workload, Version known, long seed) {
    this.known = known;
    this.seed = seed;
    chunks = workload.chunks().count();
    wanted = workload.last().distinct();
  }

  Results.Target target() {
    BitSet shared = known.distinct();
    shared.and(wanted);
    return new Results.Target(known.name(), wanted.cardinality(), shared.cardinality());
  }

  /** The attacker knows the window size, and merges repeats in its own version as ingest would. */
  Recovered attack(HostView view, TagTable tagTable, int window) {
    FrequencyTable plain =
        knownByWindow.computeIfAbsent(
            window,
            _ ->
                new FrequencyTable(
                    Windows.merged(known.chunks(), window),
                    chunks,
                    new SplittableRandom(seed + 1)));
    var seen =
        new FrequencyTable(view.lastUpload(), tagTable.tags(), new SplittableRandom(seed + 2));
    return new Recovered(
        Attack.byFrequency(seen, plain).recovered(tagTable::chunkOf, wanted),
        Attack.byLocality(seen, plain).recovered(tagTable::chunkOf, wanted));
  }
}

package dev.hapax.upkeep.collection;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.jobs.Exemption;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** Gathers, by zone, the damaged records and pages that a cycle cannot follow. */
final class Exemptions {
  private static final int HASH_BYTES = 12;

  /** With more causes than this in all, the cluster state gets one hash for each zone. */
  private static final int MAX_LISTED = 1000;

  /** With more causes in a zone, each cycle takes them for new, and sweeps no segment there. */
  private static final int MAX_KNOWN = 100_000;

  private final Map<ByteString, NavigableSet<ByteString>> causes = new TreeMap<>(Bytes::compare);

  void add(ByteString zoneId, ByteString cause) {
    NavigableSet<ByteString> known =
        causes.computeIfAbsent(zoneId, _ -> new TreeSet<>(Bytes::compare));
    if (known.size() < MAX_KNOWN) {
      known.add(Bytes.sha256(cause).substring(0, HASH_BYTES));
    }
  }

  void addToEveryZone(ByteString cause) {
    add(ByteString.EMPTY, cause);
  }

  List<Exemption> toList() {
    boolean fit = causes.values().stream().mapToInt(NavigableSet::size).sum() <= MAX_LISTED;
    return causes.entrySet().stream()
        .map(zone ->
            Exemption.newBuilder()
                .setZoneId(zone.getKey())
                .addAllCauses(fit ? zone.getValue() : List.of(hashOfAll(zone.getValue())))
                .build())
        .toList();
  }

  private static ByteString hashOfAll(NavigableSet<ByteString> known) {
    return known.size() < MAX_KNOWN ? Bytes.sha256(ByteString.copyFrom(known)) : Bytes.randomId();
  }
}

package dev.hapax.enclave.chunkkeys;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.Prf;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.privacy.TunedAtSource;
import dev.hapax.protocol.Refusal;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;

/** The counters of the tuned zones that ask this key manager. They live in its memory only. */
final class TunedZones {
  /** This is enough for ten zones of the default size. */
  private static final long MAX_BYTES = 192L << 20;

  private static final long IDLE_MILLIS = Duration.ofMinutes(10).toMillis();

  private record Zone(TunedAtSource counters, Prf hasher, long usedMillis) {}

  /** The least recently used zone comes first. */
  private final SequencedMap<ByteString, Zone> zones = new LinkedHashMap<>();

  /** Returns each chunk's newest copy. */
  List<Integer> count(ZoneKeys keys, List<ByteString> hashes, long nowMillis) {
    Refusal.require(
        keys.privacy().hasTuned(),
        "the key manager's zone is not a tuned one, so it counts no chunks");
    Zone zone = use(keys, nowMillis);
    synchronized (zone.counters()) {
      return hashes.stream().map(hash -> zone.counters().count(zone.hasher().of(hash))).toList();
    }
  }

  private synchronized Zone use(ZoneKeys keys, long nowMillis) {
    Zone known = zones.get(keys.id());
    while (known == null
        && !zones.isEmpty()
        && heldBytes() + TunedAtSource.bytesFor(keys.privacy().getTuned()) > MAX_BYTES) {
      // Zones that kept evicting each other would count nothing, and so hide nothing.
      if (nowMillis - requireNonNull(zones.firstEntry()).getValue().usedMillis() < IDLE_MILLIS) {
        throw Refusal.unavailable(
            "keymgr's " + (MAX_BYTES >> 20) + " MiB for the counters of tuned zones are in use");
      }
      zones.pollFirstEntry();
    }
    // The hash is keyed, so that no client can aim at the counters of another client's chunk.
    Zone zone =
        known == null
            ? new Zone(new TunedAtSource(keys.privacy().getTuned()), Key.random().prf(), nowMillis)
            : new Zone(known.counters(), known.hasher(), nowMillis);
    zones.putLast(keys.id(), zone);
    return zone;
  }

  private long heldBytes() {
    return zones.values().stream().mapToLong(it -> it.counters().bytes()).sum();
  }
}

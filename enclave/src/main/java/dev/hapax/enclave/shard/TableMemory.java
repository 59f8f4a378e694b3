package dev.hapax.enclave.shard;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The one budget for all of an enclave's tables. Top-k and mark sets keep what they take. The
 * tables of the least recently used zones are evicted.
 */
final class TableMemory {
  /** Keeps a zone's tables from being evicted during a call. */
  final class Lease implements AutoCloseable {
    final ZoneTables tables;

    private Lease(ZoneTables tables) {
      this.tables = tables;
    }

    @Override
    public void close() {
      release(tables);
    }
  }

  private record Owner(Shard shard, ByteString zoneId) {}

  private final Map<Owner, ZoneTables> zones = new LinkedHashMap<>(16, 0.75f, true);
  private final Set<ZoneTables> leased = new HashSet<>();
  private long limit = Limits.DEFAULT_TABLE_BYTES;
  private long held;

  synchronized void setLimit(long bytes) {
    Refusal.require(
        bytes > 0 && bytes <= Limits.MAX_TABLE_BYTES,
        "the tables have at most " + (Limits.MAX_TABLE_BYTES >> 20) + " MiB");
    limit = bytes;
  }

  synchronized long held() {
    return held;
  }

  /** Evicts tables only if that makes enough room. */
  synchronized void take(long bytes) {
    if (bytes > limit - held) {
      List<Owner> toDrop = new ArrayList<>();
      long room = limit - held;
      for (var zone = zones.entrySet().iterator(); room < bytes && zone.hasNext(); ) {
        Map.Entry<Owner, ZoneTables> oldest = zone.next();
        if (!leased.contains(oldest.getValue())) {
          toDrop.add(oldest.getKey());
          room += oldest.getValue().bytes();
        }
      }
      if (room < bytes) {
        throw Refusal.unavailable(
            "the enclave's %d MiB for tables are in use, and %d MiB more are needed"
                .formatted(limit >> 20, Math.ceilDiv(bytes, 1 << 20)));
      }
      toDrop.forEach(this::drop);
    }
    held += bytes;
  }

  synchronized void giveBack(long bytes) {
    held -= bytes;
  }

  /** If the zone's tables were evicted, this returns new ones that belong to no epoch yet. */
  synchronized Lease lease(Shard shard, ZoneEpoch epoch) {
    var owner = new Owner(shard, epoch.zone().id());
    ZoneTables tables = zones.get(owner);
    if (tables == null) {
      take(ZoneTables.bytesFor(epoch));
      tables = new ZoneTables(epoch);
      zones.put(owner, tables);
    }
    leased.add(tables);
    return new Lease(tables);
  }

  synchronized void dropAllOf(Shard shard) {
    zones.keySet().stream().filter(it -> it.shard().equals(shard)).toList().forEach(this::drop);
  }

  private synchronized void release(ZoneTables tables) {
    leased.remove(tables);
  }

  private void drop(Owner owner) {
    ZoneTables tables = requireNonNull(zones.remove(owner));
    held -= tables.bytes();
    tables.free();
  }
}

package dev.hapax.dedup.shard;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.RotateEpoch;
import dev.hapax.protocol.shard.Epoch;
import dev.hapax.protocol.shard.ZoneRecord;
import io.micrometer.core.instrument.Counter;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stores each zone's epoch, ends those whose time is up, and drops the entries of past ones. */
final class ZoneEpochs {
  private static final Logger LOG = LoggerFactory.getLogger(ZoneEpochs.class);
  private static final int DROPS_PER_ROUND = 20_000;

  private final State state;
  private final ShardInEnclave enclave;
  private final Clock clock;
  private final Counter started;

  /** When a zone next needs a round. It spares an idle shard the scan of all zones. */
  private long nextRoundMillis;

  ZoneEpochs(State state, ShardInEnclave enclave, Clock clock, Counter started) {
    this.state = state;
    this.enclave = enclave;
    this.clock = clock;
    this.started = started;
  }

  Epoch current(ByteString zoneId) {
    return ShardTables.zone(state, zoneId).getEpoch();
  }

  void keep(ByteString zoneId, Epoch epoch) {
    ZoneRecord old = ShardTables.zone(state, zoneId);
    if (epoch.equals(old.getEpoch())) {
      return;
    }
    ZoneRecord.Builder zone = old.toBuilder().setEpoch(epoch);
    if (old.hasEpoch() && epoch.getNumber() != old.getEpoch().getNumber()) {
      started.increment();
      if (old.getDropFrom().isEmpty()) {
        zone.setDropFrom(ShardTables.indexPrefix(zoneId, old.getEpoch().getNumber()));
      }
    }
    ShardTables.ZONES.put(state, zoneId, zone.build());
    nextRoundMillis = Math.min(nextRoundMillis, nextRound(zone.build()));
  }

  Epoch rotate(ByteString zoneId) {
    RotateEpoch.Builder request =
        RotateEpoch.newBuilder()
            .setZoneId(zoneId)
            .setEpoch(current(zoneId))
            .setNowMillis(clock.millis());
    Epoch epoch = enclave.rotate(request);
    keep(zoneId, epoch);
    return epoch;
  }

  void maintain() {
    long now = clock.millis();
    if (now < nextRoundMillis) {
      return;
    }
    Map<ByteString, ZoneRecord> zones = new HashMap<>();
    ShardTables.ZONES.scan(
        state, ByteString.EMPTY, ByteString.EMPTY, (id, zone) -> zones.put(id, zone) == null);
    nextRoundMillis =
        zones.values().stream().mapToLong(ZoneEpochs::nextRound).min().orElse(Long.MAX_VALUE);
    int drops = DROPS_PER_ROUND;
    for (Map.Entry<ByteString, ZoneRecord> zone : zones.entrySet()) {
      if (drops > 0 && nextRound(zone.getValue()) <= now) {
        drops -= tend(zone.getKey(), zone.getValue(), drops);
      }
    }
  }

  /** Returns how many entries it dropped. */
  private int tend(ByteString zoneId, ZoneRecord zone, int limit) {
    if (zone.getDropFrom().isEmpty()) {
      try {
        rotate(zoneId);
      } catch (Refusal refusal) {
        LOG.warn("An epoch is due but could not end yet: {}", refusal.getMessage());
      }
      return 0;
    }
    ByteString current = ShardTables.indexPrefix(zoneId, zone.getEpoch().getNumber());
    List<ByteString> dropped = state.deleteRange(zone.getDropFrom(), current, limit);
    ByteString next = dropped.size() < limit ? ByteString.EMPTY : dropped.getLast();
    ShardTables.ZONES.put(state, zoneId, zone.toBuilder().setDropFrom(next).build());
    ShardTables.updateStats(state, it -> it.setIndexEntries(it.getIndexEntries() - dropped.size()));
    return dropped.size();
  }

  private static long nextRound(ZoneRecord zone) {
    if (!zone.getDropFrom().isEmpty()) {
      return 0;
    }
    long due = zone.getEpoch().getDueMillis();
    return due == 0 ? Long.MAX_VALUE : due;
  }
}

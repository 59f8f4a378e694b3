package dev.hapax.dedup.shard;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.shard.Epoch;
import dev.hapax.protocol.shard.ZoneRecord;
import io.micrometer.core.instrument.Counter;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stores each zone's epoch and maintains it: ends the epoch when its time is up, has the index
 * retagged for the next one, and drops the entries of past ones.
 */
final class ZoneEpochs {
  private static final Logger LOG = LoggerFactory.getLogger(ZoneEpochs.class);
  private static final int ENTRIES_PER_ROUND = 20_000;
  private static final long RETRY_MILLIS = 5000;

  private final State state;
  private final ShardInEnclave enclave;
  private final CounterStore counters;
  private final Retagger retagger;
  private final Clock clock;
  private final BackgroundThrottle throttle;
  private final Counter started;

  /** The time at which a zone next needs work. It spares an idle shard the scan of all zones. */
  private long nextRoundMillis;

  /** Work does not rest while it chases uploads, which could otherwise keep ahead for ever. */
  private boolean mustNotRest;

  ZoneEpochs(
      State state, ShardInEnclave enclave, CounterStore counters, ShardMachine.Shared shared) {
    this.state = state;
    this.enclave = enclave;
    this.counters = counters;
    retagger =
        new Retagger(state, enclave, shared.sizes().retagBatch(), shared.metrics().retagged());
    clock = shared.clock();
    throttle = shared.throttle();
    started = shared.metrics().epochs();
  }

  void save(ByteString zoneId, Epoch epoch) {
    ZoneRecord old = ShardTables.zone(state, zoneId);
    ZoneRecord.Builder zone = old.toBuilder().setEpoch(epoch);
    if (old.hasEpoch() && epoch.getNumber() != old.getEpoch().getNumber()) {
      started.increment();
      counters.delete(zoneId, old.getCounters());
      zone.clearCounters().setEntries(old.getRetagging().getEntries()).clearRetagging();
      if (old.getDropFrom().isEmpty()) {
        zone.setDropFrom(ShardTables.indexPrefix(zoneId, old.getEpoch().getNumber()));
      }
    }
    ShardTables.ZONES.put(state, zoneId, zone.build());
    nextRoundMillis = Math.min(nextRoundMillis, nextRound(zone.build()));
  }

  /** Returns the number of the epoch that has begun, or that the index is being tagged for. */
  int rotate(ByteString zoneId) {
    Epoch epoch = ShardTables.zone(state, zoneId).getEpoch();
    if (!epoch.getRetagging()) {
      epoch = rotateInEnclave(zoneId);
    }
    return epoch.getNumber() + (epoch.getRetagging() ? 1 : 0);
  }

  boolean isBehind() {
    return nextRoundMillis <= clock.millis();
  }

  void maintain() {
    long now = clock.millis();
    if (now < nextRoundMillis || throttle.isResting()) {
      return;
    }
    Map<ByteString, ZoneRecord> zones =
        ShardTables.ZONES.page(state, ByteString.EMPTY, ByteString.EMPTY, Integer.MAX_VALUE);
    nextRoundMillis =
        zones.values().stream().mapToLong(ZoneEpochs::nextRound).min().orElse(Long.MAX_VALUE);
    int room = ENTRIES_PER_ROUND;
    boolean failed = false;
    mustNotRest = false;
    for (Map.Entry<ByteString, ZoneRecord> zone : zones.entrySet()) {
      try {
        if (room > 0 && nextRound(zone.getValue()) <= now) {
          room -= advance(zone.getKey(), zone.getValue(), room);
        }
      } catch (Refusal refusal) {
        LOG.warn("An epoch is due but could not end yet: {}", refusal.getMessage());
        failed = true;
      }
    }
    if (failed && room == ENTRIES_PER_ROUND) {
      nextRoundMillis = now + RETRY_MILLIS;
    }
    if (!mustNotRest) {
      throttle.charge(now);
    }
  }

  /** Takes one step, and returns how many entries that moved or dropped. */
  private int advance(ByteString zoneId, ZoneRecord zone, int room) {
    if (!zone.getDropFrom().isEmpty()) {
      return dropPast(zoneId, zone, room);
    }
    if (!zone.getEpoch().getRetagging()) {
      rotateInEnclave(zoneId);
      return 0;
    }
    if (zone.getRetagging().getInvalidated()) {
      int dropped = retagger.undo(zoneId, zone, room);
      if (dropped < room) {
        // The retry uses a new key, or the host would see which entries it lacks.
        rotateInEnclave(zoneId);
        ShardTables.updateZone(state, zoneId, ZoneRecord.Builder::clearRetagging);
      }
      return dropped;
    }
    Retagger.Step step = retagger.step(zoneId, zone);
    step.nextEpoch().ifPresent(next -> save(zoneId, next));
    mustNotRest |= step.isChasingUploads();
    return step.entries();
  }

  private int dropPast(ByteString zoneId, ZoneRecord zone, int limit) {
    ByteString current = ShardTables.indexPrefix(zoneId, zone.getEpoch().getNumber());
    List<ByteString> dropped = state.deleteRange(zone.getDropFrom(), current, limit);
    ByteString next = dropped.size() < limit ? ByteString.EMPTY : dropped.getLast();
    ShardTables.ZONES.put(state, zoneId, zone.toBuilder().setDropFrom(next).build());
    ShardTables.countEntries(state, -dropped.size());
    return dropped.size();
  }

  private Epoch rotateInEnclave(ByteString zoneId) {
    Epoch epoch =
        enclave.inEpoch(
            Calls.ROTATE_EPOCH, zoneId, ShardTables.zone(state, zoneId).getEpoch(), it -> it);
    save(zoneId, epoch);
    return epoch;
  }

  private static long nextRound(ZoneRecord zone) {
    if (!zone.getDropFrom().isEmpty() || zone.getEpoch().getRetagging()) {
      return 0;
    }
    long due = zone.getEpoch().getDueMillis();
    return due == 0 ? Long.MAX_VALUE : due;
  }
}

package dev.hapax.dedup.shard;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.CounterPage;
import dev.hapax.protocol.calls.LoadCounters;
import dev.hapax.protocol.calls.Lookup;
import dev.hapax.protocol.calls.SaveCounters;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.shard.SavedCounters;
import dev.hapax.protocol.shard.ZoneRecord;
import io.micrometer.core.instrument.Counter;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a zone's counters across restarts, as boxes that the host cannot open: a whole copy, and
 * the batches counted since. They commit with the look-ups that they count, so they never
 * undercount.
 */
record CounterStore(State state, ShardInEnclave enclave, Counter loads) {
  private static final Logger LOG = LoggerFactory.getLogger(CounterStore.class);

  /** A small batch counts as this many bytes, so that a load never reads very many batches. */
  private static final int LEAST_BATCH_BYTES = 2048;

  private static final int BYTES_PER_CALL = 2 << 20;

  /** Loads the counters. If they are damaged, the enclave starts an epoch at the next look-up. */
  void load(ByteString zoneId) {
    ZoneRecord zone = ShardTables.zone(state, zoneId);
    SavedCounters saved = zone.getCounters();
    long next = saved.getFirst();
    loads.increment();
    try {
      do {
        LoadCounters.Builder some = LoadCounters.newBuilder().setFirst(next == saved.getFirst());
        for (int bytes = 0; next < saved.getNext() && bytes < BYTES_PER_CALL; next++) {
          ByteString record =
              Objects.requireNonNullElse(state.get(keyOf(zoneId, next)), ByteString.EMPTY);
          some.addRecords(record);
          bytes += record.size() + 1;
        }
        var _ =
            enclave.inEpoch(
                Calls.LOAD_COUNTERS,
                zoneId,
                zone.getEpoch(),
                epoch -> some.setEpoch(epoch).build());
      } while (next < saved.getNext());
    } catch (Refusal refusal) {
      refusal.rethrowUnless(Reason.DAMAGED);
      LOG.error(
          "The counters of zone {} are damaged, so its epoch ends: {}",
          Bytes.hex(zoneId),
          refusal.getMessage());
    }
  }

  /** Stores a look-up's batch of counts. The look-up's epoch must be stored with it. */
  void append(ByteString zoneId, Lookup lookup) {
    ByteString record = lookup.getCounterRecord();
    if (!record.isEmpty()) {
      SavedCounters saved = ShardTables.zone(state, zoneId).getCounters();
      state.put(keyOf(zoneId, saved.getNext()), record);
      save(
          zoneId,
          saved.toBuilder()
              .setNext(saved.getNext() + 1)
              .setBatchBytes(saved.getBatchBytes() + Math.max(LEAST_BATCH_BYTES, record.size())));
    }
  }

  /** Replaces the batches with a whole copy once they are larger. A failure only defers that. */
  void consolidate(ByteString zoneId, Lookup lookup) {
    if (lookup.getCounterRecord().isEmpty()) {
      return;
    }
    ZoneRecord zone = ShardTables.zone(state, zoneId);
    SavedCounters old = zone.getCounters();
    if (old.getBatchBytes() < lookup.getCounterBytes()) {
      return;
    }
    SavedCounters.Builder copy =
        SavedCounters.newBuilder().setFirst(old.getNext()).setNext(old.getNext());
    try {
      SaveCounters.Builder save = SaveCounters.newBuilder();
      do {
        CounterPage page =
            enclave.inEpoch(
                Calls.SAVE_COUNTERS,
                zoneId,
                zone.getEpoch(),
                epoch -> save.setEpoch(epoch).build());
        state.put(keyOf(zoneId, copy.getNext()), page.getRecord());
        copy.setNext(copy.getNext() + 1);
        save.setOffset(page.getNext());
      } while (save.getOffset() != 0);
    } catch (Refusal refusal) {
      LOG.warn(
          "The counters of zone {} could not be copied yet: {}",
          Bytes.hex(zoneId),
          refusal.getMessage());
      delete(zoneId, copy.build());
      return;
    }
    delete(zoneId, old);
    save(zoneId, copy);
  }

  void delete(ByteString zoneId, SavedCounters saved) {
    for (long position = saved.getFirst(); position < saved.getNext(); position++) {
      state.delete(keyOf(zoneId, position));
    }
  }

  private void save(ByteString zoneId, SavedCounters.Builder saved) {
    ShardTables.updateZone(state, zoneId, it -> it.setCounters(saved));
  }

  private static ByteString keyOf(ByteString zoneId, long position) {
    return ShardTables.COUNTERS.concat(zoneId).concat(Bytes.of(position));
  }
}

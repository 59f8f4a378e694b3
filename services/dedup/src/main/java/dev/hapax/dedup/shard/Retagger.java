package dev.hapax.dedup.shard;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.messaging.state.Table;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.calls.None;
import dev.hapax.protocol.calls.Retag;
import dev.hapax.protocol.calls.RetagResult;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.shard.Epoch;
import dev.hapax.protocol.shard.Retagging;
import dev.hapax.protocol.shard.ZoneRecord;
import io.micrometer.core.instrument.Counter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies a zone's index into its next epoch, a large batch at a time, while look-ups go on in the
 * current one. No look-up touches the copy, since that would show an old tag beside its new one.
 */
record Retagger(State state, ShardInEnclave enclave, int batchSize, Counter retagged) {
  private static final Logger LOG = LoggerFactory.getLogger(Retagger.class);

  /** The last step has the next epoch, which must be stored before another look-up. */
  record Step(int entries, Optional<Epoch> nextEpoch, boolean isChasingUploads) {}

  /** Notes entries that are written behind the copy's cursor, so a later batch copies them. */
  static void noteWritten(
      State state, ByteString zoneId, ZoneRecord zone, List<LookupResult.Entry> entries) {
    if (isCopying(zone)) {
      entries.stream()
          .map(LookupResult.Entry::getTag)
          .filter(tag -> Bytes.compare(tag, zone.getRetagging().getCursor()) < 0)
          .forEach(tag ->
              ShardTables.LATE_TAGS.put(state, zoneId.concat(tag), None.getDefaultInstance()));
    }
  }

  /**
   * Invalidates the copy, which would go on handing out the lost chunks' addresses. A sweep need
   * not do this, since it reaches the copy after the index and before any segment.
   */
  static void noteLoss(State state, ByteString zoneId) {
    if (isCopying(ShardTables.zone(state, zoneId))) {
      LOG.warn("The rotation of zone {} starts again, because of damage", Bytes.hex(zoneId));
      ShardTables.updateZone(
          state,
          zoneId,
          zone ->
              zone.setRetagging(
                  zone.getRetagging().toBuilder().setInvalidated(true).clearCursor()));
    }
  }

  /** Copies one batch. The last takes up to two batches' worth, so that no batch is small. */
  Step step(ByteString zoneId, ZoneRecord zone) {
    ByteString prefix = ShardTables.indexPrefix(zoneId, zone.getEpoch().getNumber());
    Map<ByteString, ByteString> ahead = new LinkedHashMap<>();
    state.scan(
        prefix.concat(zone.getRetagging().getCursor()),
        Table.prefixEnd(prefix),
        (key, value) ->
            ahead.put(key.substring(prefix.size()), value) == null && ahead.size() < 2 * batchSize);
    List<ByteString> late = lateTags(zoneId, 2 * batchSize - ahead.size());
    boolean isLast = ahead.size() + late.size() < 2 * batchSize;
    int size = isLast ? ahead.size() + late.size() : batchSize;
    List<ByteString> takenAhead = ahead.keySet().stream().limit(size).toList();
    List<ByteString> takenLate = late.subList(0, size - takenAhead.size());

    Retag.Builder batch = Retag.newBuilder().setLast(isLast);
    takenAhead.forEach(tag -> add(batch, tag, ahead.get(tag)));
    takenLate.forEach(tag -> add(batch, tag, state.get(prefix.concat(tag))));
    RetagResult result = retag(zoneId, zone, batch);
    int added = store(zoneId, zone, result.getEntriesList());

    takenLate.forEach(tag -> ShardTables.LATE_TAGS.delete(state, zoneId.concat(tag)));
    Retagging.Builder progress = zone.getRetagging().toBuilder();
    if (!takenAhead.isEmpty()) {
      progress.setCursor(Bytes.successor(takenAhead.getLast()));
    }
    progress.setEntries(progress.getEntries() + added);
    ShardTables.ZONES.put(state, zoneId, zone.toBuilder().setRetagging(progress).build());
    retagged.increment(size);
    return new Step(
        size,
        Optional.of(result.getNextEpoch()).filter(_ -> isLast),
        !isLast && !takenLate.isEmpty());
  }

  /** Drops up to {@code limit} entries of an invalid copy, and returns how many it dropped. */
  int undo(ByteString zoneId, ZoneRecord zone, int limit) {
    ByteString prefix = ShardTables.indexPrefix(zoneId, zone.getEpoch().getNumber() + 1);
    List<ByteString> dropped =
        state.deleteRange(
            prefix.concat(zone.getRetagging().getCursor()), Table.prefixEnd(prefix), limit);
    ShardTables.countEntries(state, -dropped.size());
    Retagging.Builder progress = zone.getRetagging().toBuilder().clearEntries();
    if (!dropped.isEmpty()) {
      progress.setCursor(dropped.getLast().substring(prefix.size()));
    }
    ShardTables.ZONES.put(state, zoneId, zone.toBuilder().setRetagging(progress).build());
    List<ByteString> late = lateTags(zoneId, limit - dropped.size());
    late.forEach(tag -> ShardTables.LATE_TAGS.delete(state, zoneId.concat(tag)));
    return dropped.size() + late.size();
  }

  private RetagResult retag(ByteString zoneId, ZoneRecord zone, Retag.Builder batch) {
    try {
      return enclave.inEpoch(
          Calls.RETAG, zoneId, zone.getEpoch(), epoch -> batch.setEpoch(epoch).build());
    } catch (Refusal refusal) {
      if (refusal.reason() == Reason.DAMAGED) {
        // The epoch's own record is damaged. Starting again replaces it.
        noteLoss(state, zoneId);
      }
      throw refusal;
    }
  }

  /** Stores the entries, and returns how many are new. */
  private int store(ByteString zoneId, ZoneRecord zone, List<LookupResult.Entry> entries) {
    ByteString prefix = ShardTables.indexPrefix(zoneId, zone.getEpoch().getNumber() + 1);
    int added = 0;
    for (LookupResult.Entry entry : entries) {
      ByteString key = prefix.concat(entry.getTag());
      added += state.get(key) == null ? 1 : 0;
      state.put(key, entry.getValue());
    }
    ShardTables.countEntries(state, added);
    return added;
  }

  private List<ByteString> lateTags(ByteString zoneId, int limit) {
    return limit == 0
        ? List.of()
        : ShardTables.LATE_TAGS.page(state, zoneId, zoneId, limit).keySet().stream()
            .map(key -> key.substring(zoneId.size()))
            .toList();
  }

  private static void add(Retag.Builder batch, ByteString tag, @Nullable ByteString value) {
    if (value != null) {
      batch.addEntriesBuilder().setTag(tag).setValue(value);
    }
  }

  private static boolean isCopying(ZoneRecord zone) {
    return zone.getEpoch().getRetagging() && !zone.getRetagging().getInvalidated();
  }
}

package dev.hapax.dedup.shard;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.calls.BeginLookup;
import dev.hapax.protocol.calls.FinishLookup;
import dev.hapax.protocol.calls.Lookup;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.shard.Answer;
import dev.hapax.protocol.shard.DirectoryEntry;
import dev.hapax.protocol.shard.Offer;
import dev.hapax.protocol.shard.ZoneRecord;
import java.time.Clock;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The host's half of a look-up. It reads and writes encrypted values under opaque tags. */
record FingerprintIndex(
    int shard,
    State state,
    ShardInEnclave enclave,
    ZoneEpochs epochs,
    CounterStore counters,
    Clock clock,
    ShardMetrics metrics) {
  private static final Logger LOG = LoggerFactory.getLogger(FingerprintIndex.class);

  /** Where the segments to be indexed come from. Only an upload's chunks count as writes. */
  enum Origin {
    UPLOAD,
    OWN_RECORDS,
    PARENT
  }

  /** Removes entries of any of the zone's epochs that point at nothing worth keeping. */
  static void remove(State state, ByteString zoneId, ByteString prefix, List<ByteString> tags) {
    if (tags.isEmpty()) {
      return;
    }
    tags.forEach(tag -> state.delete(prefix.concat(tag)));
    ShardTables.countEntries(state, -tags.size());
    ZoneRecord.Builder zone = ShardTables.zone(state, zoneId).toBuilder();
    int epoch = zone.getEpoch().getNumber();
    if (prefix.equals(ShardTables.indexPrefix(zoneId, epoch))) {
      zone.setEntries(Math.max(0, zone.getEntries() - tags.size()));
    } else if (prefix.equals(ShardTables.indexPrefix(zoneId, epoch + 1))) {
      zone.getRetaggingBuilder()
          .setEntries(Math.max(0, zone.getRetagging().getEntries() - tags.size()));
    }
    ShardTables.ZONES.put(state, zoneId, zone.build());
  }

  Answer answer(Offer offer) {
    return lookUp(BeginLookup.newBuilder().setZoneId(offer.getZoneId()).setOffer(offer))
        .getAnswer();
  }

  /** Makes the index agree with the manifests of segments whose locations are stored. */
  LookupResult indexSegments(ByteString zoneId, List<DirectoryEntry> segments, Origin origin) {
    return lookUp(
        BeginLookup.newBuilder()
            .setZoneId(zoneId)
            .setWritten(
                BeginLookup.Written.newBuilder()
                    .addAllEntries(segments)
                    .setRegisteredBefore(origin != Origin.UPLOAD)
                    .setInherited(origin == Origin.PARENT)));
  }

  private LookupResult lookUp(BeginLookup.Builder request) {
    ByteString zoneId = request.getZoneId();
    Lookup lookup = begin(request);
    ByteString prefix = ShardTables.indexPrefix(zoneId, lookup.getEpoch().getNumber());
    FinishLookup.Builder values =
        FinishLookup.newBuilder().setGeneration(ShardTables.generations(state).getCurrent());
    Set<ByteString> present = new HashSet<>();
    values.addAllValues(state.getAll(lookup.getTagsList().stream().map(prefix::concat).toList()));
    for (int i = 0; i < lookup.getTagsCount(); i++) {
      if (!values.getValues(i).isEmpty()) {
        present.add(lookup.getTags(i));
      }
    }
    LookupResult result = enclave.finish(values);
    store(zoneId, prefix, result.getEntriesList(), present);
    remove(state, zoneId, prefix, result.getRemovedTagsList());
    writeDummies(result.getDummyWrites());
    counters.consolidate(zoneId, lookup);

    if (request.hasOffer()) {
      metrics.countOffer(shard, result.getChunks(), lookup.getTagsCount());
    }
    metrics.chunks().increment(result.getChunks());
    metrics.lookups().increment(lookup.getTagsCount());
    metrics.hits().increment(present.size());
    metrics.tableBytes().set(lookup.getTableBytesHeld());
    if (result.getDamagedValues() > 0) {
      metrics.damagedValues().increment(result.getDamagedValues());
      LOG.error(
          "{} index values failed their check. Their chunks are stored again.",
          result.getDamagedValues());
    }
    return result;
  }

  private Lookup begin(BeginLookup.Builder request) {
    ByteString zoneId = request.getZoneId();
    ZoneRecord zone = ShardTables.zone(state, zoneId);
    request
        .setEpoch(zone.getEpoch())
        .setIndexEntries(zone.getEntries())
        .setNowMillis(clock.millis());
    Lookup lookup = enclave.begin(request);
    if (lookup.getCountersNeeded()) {
      counters.load(zoneId);
      lookup = enclave.begin(request.setCountersLoaded(true));
    }
    epochs.save(zoneId, lookup.getEpoch());
    counters.append(zoneId, lookup);
    return lookup;
  }

  private void store(
      ByteString zoneId,
      ByteString prefix,
      List<LookupResult.Entry> entries,
      Set<ByteString> present) {
    if (entries.isEmpty()) {
      return;
    }
    entries.forEach(it -> state.put(prefix.concat(it.getTag()), it.getValue()));
    long added = entries.stream().filter(it -> !present.contains(it.getTag())).count();
    ShardTables.countEntries(state, added);
    ZoneRecord zone = ShardTables.zone(state, zoneId);
    Retagger.noteWritten(state, zoneId, zone, entries);
    ShardTables.ZONES.put(
        state, zoneId, zone.toBuilder().setEntries(zone.getEntries() + added).build());
  }

  /** Deleting a key that never existed costs about as much as a write, and leaves nothing. */
  private void writeDummies(int writes) {
    List<ByteString> keys =
        Stream.generate(() -> ShardTables.NEVER_STORED.concat(Bytes.randomId()))
            .limit(writes)
            .toList();
    var _ = state.getAll(keys);
    keys.forEach(state::delete);
  }
}

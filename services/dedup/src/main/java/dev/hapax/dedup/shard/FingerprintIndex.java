package dev.hapax.dedup.shard;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.protocol.calls.BeginLookup;
import dev.hapax.protocol.calls.FinishLookup;
import dev.hapax.protocol.calls.Lookup;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.shard.Answer;
import dev.hapax.protocol.shard.DirectoryEntry;
import dev.hapax.protocol.shard.Offer;
import java.time.Clock;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The host's half of a look-up: reads and writes values that it cannot open, under tags. */
final class FingerprintIndex {
  private static final Logger LOG = LoggerFactory.getLogger(FingerprintIndex.class);

  private final State state;
  private final ShardInEnclave enclave;
  private final ZoneEpochs epochs;
  private final Clock clock;
  private final ShardMetrics metrics;

  FingerprintIndex(
      State state, ShardInEnclave enclave, ZoneEpochs epochs, Clock clock, ShardMetrics metrics) {
    this.state = state;
    this.enclave = enclave;

    this.epochs = epochs;
    this.clock = clock;
    this.metrics = metrics;
  }

  Answer answer(Offer offer) {
    return lookUp(BeginLookup.newBuilder().setZoneId(offer.getZoneId()).setOffer(offer))
        .getAnswer();
  }

  /** Makes the index agree with the manifests of segments that are located. */
  LookupResult enter(ByteString zoneId, List<DirectoryEntry> segments, boolean again) {
    return lookUp(
        BeginLookup.newBuilder()
            .setZoneId(zoneId)
            .setWritten(BeginLookup.Written.newBuilder().addAllEntries(segments).setAgain(again)));
  }

  private LookupResult lookUp(BeginLookup.Builder request) {
    ByteString zoneId = request.getZoneId();
    Lookup lookup =
        enclave.begin(request.setEpoch(epochs.current(zoneId)).setNowMillis(clock.millis()));
    epochs.keep(zoneId, lookup.getEpoch());

    ByteString prefix = ShardTables.indexPrefix(zoneId, lookup.getEpoch().getNumber());
    FinishLookup.Builder values =
        FinishLookup.newBuilder().setGeneration(ShardTables.generations(state).getCurrent());
    Set<ByteString> present = new HashSet<>();
    for (ByteString tag : lookup.getTagsList()) {
      ByteString value = state.get(prefix.concat(tag));
      values.addValues(value == null ? ByteString.EMPTY : value);
      if (value != null) {
        present.add(tag);
      }
    }
    LookupResult result = enclave.finish(values);

    result.getEntriesList().forEach(it -> state.put(prefix.concat(it.getTag()), it.getValue()));
    result.getRemovedTagsList().forEach(tag -> state.delete(prefix.concat(tag)));
    long added =
        result.getEntriesList().stream().filter(it -> !present.contains(it.getTag())).count()
            - result.getRemovedTagsCount();
    if (added != 0) {
      ShardTables.updateStats(state, it -> it.setIndexEntries(it.getIndexEntries() + added));
    }
    metrics.chunks().increment(result.getChunks());
    metrics.lookups().increment(lookup.getTagsCount());
    metrics.hits().increment(present.size());
    if (result.getDamagedValues() > 0) {
      metrics.damagedValues().increment(result.getDamagedValues());
      LOG.error(
          "{} index values failed their check. Their chunks are stored again.",
          result.getDamagedValues());
    }
    return result;
  }
}

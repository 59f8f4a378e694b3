package dev.hapax.dedup.shard;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.protocol.calls.BeginLookup;
import dev.hapax.protocol.calls.FinishLookup;
import dev.hapax.protocol.calls.Lookup;
import dev.hapax.protocol.calls.LookupResult;
import java.util.HashSet;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The host's half of a look-up: reads and writes values that it cannot open, under tags. */
final class FingerprintIndex {
  private static final Logger LOG = LoggerFactory.getLogger(FingerprintIndex.class);

  private final State state;
  private final ShardInEnclave enclave;
  private final ZoneEpochs epochs;
  private final ShardMetrics metrics;

  FingerprintIndex(State state, ShardInEnclave enclave, ZoneEpochs epochs, ShardMetrics metrics) {
    this.state = state;
    this.enclave = enclave;

    this.epochs = epochs;
    this.metrics = metrics;
  }

  LookupResult lookUp(BeginLookup.Builder request, long generation) {
    ByteString zoneId = request.getZoneId();
    Lookup lookup = enclave.begin(request.setEpoch(epochs.current(zoneId)));
    epochs.keep(zoneId, lookup.getEpoch());

    ByteString prefix = ShardTables.indexPrefix(zoneId, lookup.getEpoch().getNumber());
    FinishLookup.Builder values = FinishLookup.newBuilder().setGeneration(generation);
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
    long added =
        result.getEntriesList().stream().filter(it -> !present.contains(it.getTag())).count();
    if (added > 0) {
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

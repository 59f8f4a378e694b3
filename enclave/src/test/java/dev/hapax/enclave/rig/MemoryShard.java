package dev.hapax.enclave.rig;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.calls.BeginLookup;
import dev.hapax.protocol.calls.FinishLookup;
import dev.hapax.protocol.calls.Handle;
import dev.hapax.protocol.calls.Lookup;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.calls.OpenShard;
import dev.hapax.protocol.calls.RotateEpoch;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.shard.Answer;
import dev.hapax.protocol.shard.DirectoryEntry;
import dev.hapax.protocol.shard.Epoch;
import dev.hapax.protocol.shard.Offer;
import dev.hapax.protocol.shard.Receipt;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A shard's host in memory. Its fields are open, so that a test can watch and tamper. */
public final class MemoryShard {
  public final long handle;

  /** Values by tag. Old epochs' entries stay. */
  public final Map<ByteString, ByteString> index = new HashMap<>();

  /** By zone id. */
  public final Map<ByteString, Epoch> epochs = new HashMap<>();

  public final List<Lookup> lookups = new ArrayList<>();
  public long nowMillis = 1_000_000;
  public int entriesWritten;
  public int damagedValues;
  private final Enclave dedup;

  public MemoryShard(Enclave dedup, int shard, int shards, int topK) {
    this.dedup = dedup;
    handle =
        Calls.OPEN_SHARD
            .invoke(
                dedup,
                OpenShard.newBuilder().setShard(shard).setShards(shards).setTopK(topK).build())
            .getId();
  }

  public Answer answer(Offer offer) {
    return finish(begin(offer.getZoneId(), BeginLookup.newBuilder().setOffer(offer))).getAnswer();
  }

  public List<Receipt> register(ByteString zoneId, List<Segment> segments) {
    return finish(begin(zoneId, written(segments))).getReceiptsList();
  }

  public static BeginLookup.Builder written(List<Segment> segments) {
    BeginLookup.Written.Builder written = BeginLookup.Written.newBuilder();
    segments.forEach(it ->
        written.addEntries(
            DirectoryEntry.newBuilder()
                .setSegmentId(it.getId())
                .setManifest(it.getManifest())
                .setDataKey(Format.keyGenerationOf(it.getBody()))));
    return BeginLookup.newBuilder().setWritten(written);
  }

  public void rotate(ByteString zoneId) {
    RotateEpoch request =
        RotateEpoch.newBuilder()
            .setShard(handle)
            .setZoneId(zoneId)
            .setEpoch(epoch(zoneId))
            .setNowMillis(nowMillis)
            .build();
    epochs.put(zoneId, Calls.ROTATE_EPOCH.invoke(dedup, request));
  }

  public Epoch epoch(ByteString zoneId) {
    return epochs.getOrDefault(zoneId, Epoch.getDefaultInstance());
  }

  public Lookup begin(ByteString zoneId, BeginLookup.Builder subject) {
    subject.setShard(handle).setZoneId(zoneId).setEpoch(epoch(zoneId)).setNowMillis(nowMillis);
    Lookup lookup = Calls.BEGIN_LOOKUP.invoke(dedup, subject.build());
    epochs.put(zoneId, lookup.getEpoch());
    lookups.add(lookup);
    return lookup;
  }

  public LookupResult finish(Lookup lookup) {
    FinishLookup.Builder values = FinishLookup.newBuilder().setShard(handle);
    lookup
        .getTagsList()
        .forEach(tag -> values.addValues(index.getOrDefault(tag, ByteString.EMPTY)));
    LookupResult result = Calls.FINISH_LOOKUP.invoke(dedup, values.build());
    result.getEntriesList().forEach(entry -> index.put(entry.getTag(), entry.getValue()));
    result.getRemovedTagsList().forEach(index::remove);
    entriesWritten += result.getEntriesCount();
    damagedValues += result.getDamagedValues();
    return result;
  }

  public void close() {
    Calls.CLOSE_SHARD.invoke(dedup, Handle.newBuilder().setId(handle).build());
  }
}

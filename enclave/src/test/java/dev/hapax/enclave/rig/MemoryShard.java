package dev.hapax.enclave.rig;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.BeginLookup;
import dev.hapax.protocol.calls.CounterPage;
import dev.hapax.protocol.calls.FinishLookup;
import dev.hapax.protocol.calls.Handle;
import dev.hapax.protocol.calls.LoadCounters;
import dev.hapax.protocol.calls.Lookup;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.calls.OpenShard;
import dev.hapax.protocol.calls.Retag;
import dev.hapax.protocol.calls.RetagResult;
import dev.hapax.protocol.calls.SaveCounters;
import dev.hapax.protocol.calls.StoredEpoch;
import dev.hapax.protocol.failure.Reason;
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
  public long handle;

  /** Values by tag. Old epochs' entries stay. */
  public final Map<ByteString, ByteString> index = new HashMap<>();

  /** By zone id. */
  public final Map<ByteString, Epoch> epochs = new HashMap<>();

  /** By zone id: a whole copy of its counters, if one was saved, and the batches since. */
  public final Map<ByteString, List<ByteString>> counters = new HashMap<>();

  public final List<Lookup> lookups = new ArrayList<>();
  public long nowMillis = 1_000_000;
  public int entriesWritten;
  public int damagedValues;
  private final Enclave dedup;
  private final OpenShard open;

  public MemoryShard(Enclave dedup, int shard, int shards, int topK) {
    this(dedup, OpenShard.newBuilder().setShard(shard).setShards(shards).setTopK(topK).build());
  }

  public MemoryShard(Enclave dedup, OpenShard open) {
    this.dedup = dedup;
    this.open = open;
    handle = Calls.OPEN_SHARD.invoke(dedup, open).getId();
  }

  /**
   * As after a restart or a rebalance: the enclave's tables are gone, and the host's state is not.
   */
  public void restart() {
    close();
    handle = Calls.OPEN_SHARD.invoke(dedup, open).getId();
  }

  public Answer answer(Offer offer) {
    return finish(begin(offer.getZoneId(), BeginLookup.newBuilder().setOffer(offer))).getAnswer();
  }

  public List<Receipt> register(ByteString zoneId, List<Segment> segments) {
    return enter(zoneId, segments).getReceiptsList();
  }

  public LookupResult enter(ByteString zoneId, List<Segment> segments) {
    return finish(begin(zoneId, written(segments)));
  }

  public static BeginLookup.Builder written(List<Segment> segments) {
    BeginLookup.Written.Builder written = BeginLookup.Written.newBuilder();
    segments.forEach(it ->
        written.addEntries(
            DirectoryEntry.newBuilder()
                .setSegmentId(it.getId())
                .setManifest(it.getManifest())
                .setDataKey(Format.keyVersionOf(it.getBody()))));
    return BeginLookup.newBuilder().setWritten(written);
  }

  /** Tags the index again where the policy asks for it, in one batch. */
  public void rotate(ByteString zoneId) {
    keep(zoneId, Calls.ROTATE_EPOCH.invoke(dedup, inEpoch(zoneId).build()));
    if (epoch(zoneId).getRetagging()) {
      Retag.Builder all = Retag.newBuilder().setEpoch(inEpoch(zoneId)).setLast(true);
      index.forEach((tag, value) -> all.addEntriesBuilder().setTag(tag).setValue(value));
      RetagResult retagged = Calls.RETAG.invoke(dedup, all.build());
      retagged.getEntriesList().forEach(entry -> index.put(entry.getTag(), entry.getValue()));
      keep(zoneId, retagged.getNextEpoch());
    }
  }

  /** Replaces the zone's counter records with a whole copy. */
  public void saveCounters(ByteString zoneId) {
    List<ByteString> pages = new ArrayList<>();
    long position = 0;
    do {
      CounterPage page =
          Calls.SAVE_COUNTERS.invoke(
              dedup,
              SaveCounters.newBuilder().setEpoch(inEpoch(zoneId)).setOffset(position).build());
      pages.add(page.getRecord());
      position = page.getNext();
    } while (position != 0);
    counters.put(zoneId, pages);
  }

  public StoredEpoch.Builder inEpoch(ByteString zoneId) {
    return StoredEpoch.newBuilder()
        .setShard(handle)
        .setZoneId(zoneId)
        .setEpoch(epoch(zoneId))
        .setNowMillis(nowMillis);
  }

  public Epoch epoch(ByteString zoneId) {
    return epochs.getOrDefault(zoneId, Epoch.getDefaultInstance());
  }

  public Lookup begin(ByteString zoneId, BeginLookup.Builder subject) {
    subject.setShard(handle).setZoneId(zoneId).setEpoch(epoch(zoneId)).setNowMillis(nowMillis);
    Lookup lookup = Calls.BEGIN_LOOKUP.invoke(dedup, subject.build());
    if (lookup.getCountersNeeded()) {
      loadCounters(zoneId);
      lookup = Calls.BEGIN_LOOKUP.invoke(dedup, subject.setCountersLoaded(true).build());
    }
    keep(zoneId, lookup.getEpoch());
    if (!lookup.getCounterRecord().isEmpty()) {
      counters.computeIfAbsent(zoneId, _ -> new ArrayList<>()).add(lookup.getCounterRecord());
    }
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
    Calls.CLOSE.invoke(dedup, Handle.newBuilder().setId(handle).build());
  }

  private void keep(ByteString zoneId, Epoch epoch) {
    if (epoch.getNumber() != epoch(zoneId).getNumber()) {
      counters.remove(zoneId);
    }
    epochs.put(zoneId, epoch);
  }

  private void loadCounters(ByteString zoneId) {
    try {
      Calls.LOAD_COUNTERS.invoke(
          dedup,
          LoadCounters.newBuilder()
              .setEpoch(inEpoch(zoneId))
              .setFirst(true)
              .addAllRecords(counters.getOrDefault(zoneId, List.of()))
              .build());
    } catch (Refusal refusal) {
      if (refusal.reason() != Reason.DAMAGED) {
        throw refusal;
      }
    }
  }
}

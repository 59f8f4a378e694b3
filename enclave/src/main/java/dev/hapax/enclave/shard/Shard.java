package dev.hapax.enclave.shard;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.call.MemoryBudget;
import dev.hapax.enclave.collection.MarkSet;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.privacy.DummyTags;
import dev.hapax.enclave.privacy.HotChunks;
import dev.hapax.enclave.segment.Address;
import dev.hapax.enclave.segment.ShardMessages;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.BeginLookup;
import dev.hapax.protocol.calls.FinishLookup;
import dev.hapax.protocol.calls.Lookup;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.calls.OpenMarkSet;
import dev.hapax.protocol.calls.OpenShard;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.shard.Epoch;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One shard's tables and its running look-up. The host reads its index between the two calls. */
final class Shard {
  private static final int MAX_LOOKUP_CHUNKS = 32 * 1024;

  /** This estimates a look-up's memory for a chunk: two fingerprints, values and tags, in maps. */
  private static final long LOOKUP_BYTES_PER_CHUNK = 768;

  private static final long LOOKUP_BYTES_PER_DUMMY = 256;
  private static final int DONORS_PER_LOST_CHUNK = 4;

  private record Pending(LookupInput input, IndexLookup lookup, long bytes) {}

  private final int number;
  private final int shards;
  private final long topKBytes;
  private final @Nullable HotChunks hot;
  private final TableMemory tableMemory;
  private final MemoryBudget lookupMemory;
  private @Nullable Pending pending;
  private @Nullable MarkSet markSet;
  private boolean isTopKSwept;
  private boolean closed;

  Shard(OpenShard request, TableMemory tableMemory, MemoryBudget lookupMemory) {
    this.tableMemory = tableMemory;
    this.lookupMemory = lookupMemory;
    number = request.getShard();
    shards = request.getShards();
    topKBytes = request.getTopK() == 0 ? 0 : HotChunks.bytesFor(request.getTopK());
    tableMemory.take(topKBytes);
    hot = request.getTopK() == 0 ? null : new HotChunks(request.getTopK());
  }

  synchronized Lookup begin(ZoneKeys zone, BeginLookup request) {
    Refusal.require(!closed, "the shard is closed");
    dropPending();
    LookupInput input = LookupInput.open(zone, new ShardMessages(zone), request, this::isOwn);
    Refusal.require(input.chunks() <= MAX_LOOKUP_CHUNKS, "the look-up is too large");
    Refusal.require(
        input.fingerprints().allMatch(this::isOwn), "a chunk was sent to the wrong shard");
    ZoneEpoch epoch = epoch(zone, request.getEpoch(), request.getNowMillis());
    // Segments that were counted with their offer are indexed without ending the epoch.
    int writes = input.writes(epoch.countedIn());
    if (writes > 0) {
      epoch.endIfOver(request.getIndexEntries());
    }
    if (!ZoneTables.areNeededFor(epoch) || writes + input.lostChunks() == 0) {
      return ask(input, epoch, null);
    }
    try (TableMemory.Lease lease = tableMemory.lease(this, epoch)) {
      return lease.tables.bindToEpoch(epoch, writes, request.getCountersLoaded())
          ? ask(input, epoch, lease.tables)
          : Lookup.newBuilder().setCountersNeeded(true).build();
    }
  }

  synchronized LookupResult finish(FinishLookup request) {
    Pending begun = pending;
    dropPending();
    if (begun == null) {
      throw Refusal.invalid("the shard has no look-up in progress");
    }
    IndexLookup lookup = begun.lookup();
    LookupResult.Builder result =
        LookupResult.newBuilder()
            .setChunks(begun.input().chunks())
            .setDamagedValues(lookup.accept(request.getValuesList()));
    begun.input().complete(lookup, request.getGeneration(), result);
    if (markSet != null) {
      // Whoever gets one of these addresses may commit it after marking has read the catalog.
      lookup.addresses().forEach(markSet::pin);
    }
    lookup.finish(result);
    return result.build();
  }

  ZoneEpoch epoch(ZoneKeys zone, Epoch stored, long now) {
    return new ZoneEpoch(zone, number, shards, stored, now);
  }

  synchronized <T> T withSavedCounters(ZoneEpoch epoch, Function<ZoneTables, T> work) {
    Refusal.require(!closed, "the shard is closed");
    Refusal.require(epoch.policy().savesCounters(), "the zone's policy saves no counters");
    try (TableMemory.Lease lease = tableMemory.lease(this, epoch)) {
      return work.apply(lease.tables);
    }
  }

  /** Ends the previous mark set, whose generation can then sweep no more. */
  synchronized void openMarkSet(OpenMarkSet request) {
    Refusal.require(!closed, "the shard is closed");
    closeMarkSet();
    tableMemory.take(MarkSet.bytesFor(request));
    markSet = new MarkSet(request);
    isTopKSwept = false;
  }

  synchronized <T> T inMarkSet(long generation, Function<MarkSet, T> work) {
    if (markSet == null || markSet.generation() != generation) {
      throw new Refusal(
          Reason.NO_SUCH_HANDLE, "the shard's enclave has no mark set of this generation");
    }
    return work.apply(markSet);
  }

  synchronized void sweepTopKOnce(MarkSet finished) {
    if (hot != null && !isTopKSwept) {
      hot.forgetIf(finished::isDead);
    }
    isTopKSwept = true;
  }

  synchronized void forgetInTopK(ByteString fingerprint) {
    if (hot != null) {
      hot.forget(fingerprint);
    }
  }

  synchronized void closeMarkSet() {
    if (markSet != null) {
      tableMemory.giveBack(markSet.bytes());
      markSet = null;
    }
  }

  synchronized void close() {
    closed = true;
    dropPending();
    closeMarkSet();
    tableMemory.dropAllOf(this);
    tableMemory.giveBack(topKBytes);
  }

  private boolean isOwn(ByteString fingerprint) {
    return Limits.shardOf(Address.slotOf(fingerprint), shards) == number;
  }

  private Lookup ask(LookupInput input, ZoneEpoch epoch, @Nullable ZoneTables tables) {
    // Top-k would carry a chunk from one epoch or copy into the next.
    var lookup = new IndexLookup(epoch.index(), epoch.policy().keepsIndex() ? hot : null);
    long bytes = bytesFor(input, epoch);
    // Memory is taken before any counting, so a refusal leaves counters and epoch in step.
    lookupMemory.take(bytes);
    pending = new Pending(input, lookup, bytes);

    var counter = new BatchCounter(epoch.countedIn(), tables);
    input.addTo(lookup, counter);
    int writes = counter.writes().size();
    epoch.addCounts(writes, lookup.realTags());
    Lookup.Builder begun = Lookup.newBuilder().setEpoch(epoch.encrypt());
    if (tables != null && epoch.zone().privacy().getDummyPercent() > 0 && writes > 0) {
      lookup.addDummies(tables.dummyTags(), writes);
    }
    if (tables != null && epoch.policy().savesCounters() && writes > 0) {
      begun
          .setCounterRecord(tables.encryptBatch(epoch, counter.writes()))
          .setCounterBytes(epoch.policy().counterBytes());
    }
    return begun.addAllTags(lookup.tags()).setTableBytesHeld(tableMemory.held()).build();
  }

  private static long bytesFor(LookupInput input, ZoneEpoch epoch) {
    int donors = epoch.countedIn() == 0 ? 0 : DONORS_PER_LOST_CHUNK * input.lostChunks();
    long percent = epoch.zone().privacy().getDummyPercent();
    return (input.chunks() + donors) * LOOKUP_BYTES_PER_CHUNK
        + (percent == 0
            ? 0
            : DummyTags.bytesFor(epoch.shards())
                + input.chunks() * percent / 100 * LOOKUP_BYTES_PER_DUMMY);
  }

  private void dropPending() {
    if (pending != null) {
      lookupMemory.giveBack(pending.bytes());
      pending = null;
    }
  }
}

package dev.hapax.dedup.shard;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import dev.hapax.bridge.EnclaveClient;
import dev.hapax.bridge.KeyFetcher;
import dev.hapax.protocol.Call;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.BeginLookup;
import dev.hapax.protocol.calls.FinishLookup;
import dev.hapax.protocol.calls.Lookup;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.calls.MarkSetId;
import dev.hapax.protocol.calls.OpenMarkSet;
import dev.hapax.protocol.calls.OpenShard;
import dev.hapax.protocol.calls.StoredEpoch;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.shard.Epoch;
import dev.hapax.protocol.shard.SlotAssignment;
import java.time.Clock;
import java.util.function.Function;
import java.util.function.Supplier;

/** A shard's tables in the enclave. A restarted enclave gets new ones. */
final class ShardInEnclave implements AutoCloseable {
  private static final int FEWEST_MARK_SET_ENTRIES = 8;

  private final EnclaveClient enclave;
  private final KeyFetcher keys;
  private final ShardMachine.Sizes sizes;
  private final Clock clock;
  private final int shard;
  private OpenShard open = OpenShard.getDefaultInstance();
  private int markSetEntries;

  /** The handle starts as 0, which makes the first call open the shard. */
  private long handle;

  ShardInEnclave(ShardMachine.Shared shared, int shard) {
    enclave = shared.enclave();
    keys = shared.keys();
    sizes = shared.sizes();
    clock = shared.clock();
    this.shard = shard;
  }

  /** Sizes the tables for the slot assignment. They start empty if that changes their settings. */
  void configure(SlotAssignment slots) {
    int among = Math.max(slots.getShards(), slots.getNext());
    markSetEntries = Math.max(FEWEST_MARK_SET_ENTRIES, Math.ceilDiv(sizes.markSetEntries(), among));
    OpenShard wanted =
        OpenShard.newBuilder()
            .setShard(shard)
            .setShards(slots.getShards())
            .setTopK(Math.ceilDiv(sizes.topK(), among))
            .setTableBytes(sizes.tableBytes())
            .build();
    if (!wanted.equals(open)) {
      close();
      open = wanted;
    }
  }

  Lookup begin(BeginLookup.Builder request) {
    return reopening(() ->
        keys.callInZone(request.getZoneId(), Calls.BEGIN_LOOKUP, request.setShard(handle).build()));
  }

  LookupResult finish(FinishLookup.Builder request) {
    return enclave.call(Calls.FINISH_LOOKUP, request.setShard(handle).build());
  }

  /** Makes a call about a zone's epoch. The request is rebuilt if the shard is reopened. */
  <A extends MessageLite, R extends MessageLite> R inEpoch(
      Call<A, R> call, ByteString zoneId, Epoch epoch, Function<StoredEpoch, A> request) {
    StoredEpoch.Builder stored =
        StoredEpoch.newBuilder().setZoneId(zoneId).setEpoch(epoch).setNowMillis(clock.millis());
    return reopening(
        () -> keys.callInZone(zoneId, call, request.apply(stored.setShard(handle).build())));
  }

  void openMarkSet(long generation, long from) {
    OpenMarkSet.Builder request =
        OpenMarkSet.newBuilder().setGeneration(generation).setFrom(from).setSlots(markSetEntries);
    var _ = reopening(() -> enclave.call(Calls.OPEN_MARK_SET, request.setShard(handle).build()));
  }

  MarkSetId markSet(long generation) {
    return MarkSetId.newBuilder().setShard(handle).setGeneration(generation).build();
  }

  /** Never reopens the shard, because a new enclave would not have the mark set. */
  <A extends MessageLite, R extends MessageLite> R inMarkSet(
      Call<A, R> call, ByteString zoneId, A request) {
    return keys.callInZone(zoneId, call, request);
  }

  private <T> T reopening(Supplier<T> call) {
    try {
      return call.get();
    } catch (Refusal refusal) {
      refusal.rethrowUnless(Reason.NO_SUCH_HANDLE);
    }
    handle = enclave.call(Calls.OPEN_SHARD, open).getId();
    return call.get();
  }

  @Override
  public void close() {
    if (handle != 0) {
      enclave.close(handle);
      handle = 0;
    }
  }
}

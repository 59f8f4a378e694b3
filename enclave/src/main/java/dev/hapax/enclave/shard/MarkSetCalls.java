package dev.hapax.enclave.shard;

import dev.hapax.crypto.Aead;
import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.enclave.call.Handles;
import dev.hapax.enclave.collection.MarkSet;
import dev.hapax.enclave.keys.Keyring;
import dev.hapax.enclave.privacy.Senders;
import dev.hapax.enclave.segment.Address;
import dev.hapax.enclave.segment.IndexedAddress;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.CheckMarksResult;
import dev.hapax.protocol.calls.CloseMarkSetResult;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.calls.Mark;
import dev.hapax.protocol.calls.MarkSetId;
import dev.hapax.protocol.calls.None;
import dev.hapax.protocol.calls.SweepIndex;
import dev.hapax.protocol.calls.SweepIndexResult;
import dev.hapax.protocol.calls.SweepSegmentsResult;
import dev.hapax.protocol.calls.ZoneSegments;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.shard.Marks;
import java.util.function.BiFunction;

/** The dedup role's calls for collection and scrubs. */
record MarkSetCalls(Keyring keyring, Handles<Shard> shards) {
  void register(Dispatcher calls) {
    calls.accept(Calls.OPEN_MARK_SET, it -> shards.get(it.getShard()).openMarkSet(it));
    calls.on(Calls.MARK, it -> in(it.getSet(), (_, set) -> mark(set, it)));
    calls.on(Calls.CHECK_MARKS, it -> in(it.getSet(), (_, set) -> check(set, it.getMarks())));
    calls.on(Calls.SWEEP_INDEX, it -> in(it.getSet(), (shard, set) -> sweepIndex(shard, set, it)));
    calls.on(Calls.SWEEP_SEGMENTS, it -> in(it.getSet(), (_, set) -> sweep(set, it.getSegments())));
    calls.on(Calls.CLOSE_MARK_SET, it -> in(it, MarkSetCalls::close));
  }

  private None mark(MarkSet set, Mark request) {
    switch (request.getAddressesCase()) {
      case TRACED ->
          set.mark(keyring.zone(request.getTraced().getZoneId()), request.getTraced().getBox());
      case PAGES -> set.pinPages(request.getPages().getIdsList());
      case READABLE ->
          set.markReadable(
              keyring.zone(request.getReadable().getZoneId()),
              request.getReadable().getEntriesList());
      case ADDRESSES_NOT_SET -> throw Refusal.invalid("there is nothing to mark");
    }
    return None.getDefaultInstance();
  }

  private CheckMarksResult check(MarkSet set, Marks marks) {
    return CheckMarksResult.newBuilder()
        .setMissing(set.lacksAny(keyring.zone(marks.getZoneId()), marks.getBox()))
        .build();
  }

  /** An entry that fails its check is dead too, since it answers no look-up. */
  private SweepIndexResult sweepIndex(Shard shard, MarkSet markSet, SweepIndex request) {
    shard.sweepTopKOnce(markSet);
    SweepIndexResult.Builder result = SweepIndexResult.newBuilder();
    if (request.getEntriesCount() == 0) {
      return result.build();
    }
    Aead values = IndexCodec.valueAead(keyring.zone(request.getZoneId()));
    for (LookupResult.Entry entry : request.getEntriesList()) {
      try {
        IndexCodec.Value value = IndexCodec.Value.decrypt(values, entry.getTag(), entry.getValue());
        if (!value.indexed().isStale(markSet::isDead)) {
          continue;
        }
        // Since top-k was swept, another sender's look-up may have brought the entry back there.
        shard.forgetInTopK(value.fingerprint());
        Address address = value.indexed().address();
        if (value.isPrivate() || markSet.isDead(address)) {
          result.addDeadTags(entry.getTag());
        } else {
          result.addEntries(
              new IndexCodec.Value(
                      value.fingerprint(), new IndexedAddress(address, Senders.NONE), false)
                  .encrypt(values, entry.getTag()));
        }
      } catch (Refusal refusal) {
        refusal.rethrowUnless(Reason.DAMAGED);
        result.addDeadTags(entry.getTag());
      }
    }
    return result.build();
  }

  private SweepSegmentsResult sweep(MarkSet set, ZoneSegments segments) {
    return SweepSegmentsResult.newBuilder()
        .addAllVerdicts(set.sweep(keyring.zone(segments.getZoneId()), segments.getEntriesList()))
        .build();
  }

  private static CloseMarkSetResult close(Shard shard, MarkSet set) {
    shard.closeMarkSet();
    return CloseMarkSetResult.newBuilder().setReached(set.reached()).build();
  }

  private <T> T in(MarkSetId id, BiFunction<Shard, MarkSet, T> work) {
    Shard shard = shards.get(id.getShard());
    return shard.inMarkSet(id.getGeneration(), set -> work.apply(shard, set));
  }
}

package dev.hapax.enclave.shard;

import dev.hapax.crypto.Aead;
import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.enclave.call.Handles;
import dev.hapax.enclave.collection.MarkSet;
import dev.hapax.enclave.keys.Keyring;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.privacy.Senders;
import dev.hapax.enclave.segment.Address;
import dev.hapax.enclave.segment.Indexed;
import dev.hapax.protocol.Call;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.calls.MarkSetInput;
import dev.hapax.protocol.calls.MarkSetOutput;
import dev.hapax.protocol.failure.Reason;

/** The dedup role's calls for collection and scrubbing. */
final class MarkSetCalls {
  private final Keyring keyring;
  private final Handles<Shard> shards;
  private final Dispatcher calls;

  private interface Work {
    void run(MarkSetInput input, MarkSet markSet, MarkSetOutput.Builder output);
  }

  MarkSetCalls(Keyring keyring, Handles<Shard> shards, Dispatcher calls) {
    this.keyring = keyring;
    this.shards = shards;
    this.calls = calls;
  }

  void register() {
    calls.accept(
        Calls.OPEN_MARK_SET, request -> shards.get(request.getShard()).openMarkSet(request));
    on(Calls.MARK, (input, markSet, _) -> markSet.mark(zone(input), input.getMarksBox()));
    on(Calls.PIN_PAGES, (input, markSet, _) -> markSet.pinPages(input.getPageIdsList()));
    on(
        Calls.MARK_SOUND,
        (input, markSet, _) -> markSet.markSound(zone(input), input.getSegmentsList()));
    on(
        Calls.CHECK_MARKS,
        (input, markSet, output) ->
            output.setMissing(markSet.lacksAny(zone(input), input.getMarksBox())));
    on(Calls.SWEEP_TOP_K, (input, markSet, _) -> shards.get(input.getShard()).sweepTopK(markSet));
    on(Calls.SWEEP_INDEX, this::sweepIndex);
    on(
        Calls.SWEEP_SEGMENTS,
        (input, markSet, output) ->
            output.addAllVerdicts(markSet.sweep(zone(input), input.getSegmentsList())));
    on(
        Calls.CLOSE_MARK_SET,
        (input, markSet, output) -> {
          output.setReached(markSet.reached());
          shards.get(input.getShard()).closeMarkSet();
        });
  }

  /** A value that fails its check goes too: it answers no look-up. */
  private void sweepIndex(MarkSetInput input, MarkSet markSet, MarkSetOutput.Builder output) {
    Aead values = IndexCodec.valueAead(zone(input));
    for (LookupResult.Entry entry : input.getIndexEntriesList()) {
      try {
        IndexCodec.Value value = IndexCodec.Value.decrypt(values, entry.getTag(), entry.getValue());
        if (!value.indexed().isStale(markSet::isDead)) {
          continue;
        }
        // Since top-k was swept, another sender's look-up may have brought the entry back there.
        shards.get(input.getShard()).forgetInTopK(value.fingerprint());
        Address address = value.indexed().address();
        if (value.isPrivate() || markSet.isDead(address)) {
          output.addDeadTags(entry.getTag());
        } else {
          output.addIndexEntries(
              new IndexCodec.Value(value.fingerprint(), new Indexed(address, Senders.NONE), false)
                  .encrypt(values, entry.getTag()));
        }
      } catch (Refusal refusal) {
        refusal.rethrowUnless(Reason.DAMAGED);
        output.addDeadTags(entry.getTag());
      }
    }
  }

  private void on(Call<MarkSetInput, MarkSetOutput> call, Work work) {
    calls.on(
        call,
        input ->
            shards
                .get(input.getShard())
                .inMarkSet(
                    input.getGeneration(), (markSet, output) -> work.run(input, markSet, output)));
  }

  private ZoneKeys zone(MarkSetInput input) {
    return keyring.zone(input.getZoneId());
  }
}

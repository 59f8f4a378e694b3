package dev.hapax.enclave.shard;

import dev.hapax.crypto.Sealer;
import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.enclave.call.Handles;
import dev.hapax.enclave.keys.Keyring;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.privacy.Senders;
import dev.hapax.enclave.segment.Address;
import dev.hapax.enclave.segment.Indexed;
import dev.hapax.enclave.survey.Survey;
import dev.hapax.protocol.Call;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.calls.SurveyInput;
import dev.hapax.protocol.calls.SurveyOutput;
import dev.hapax.protocol.failure.Reason;

/** The dedup role's calls for collection and scrubbing. */
final class SurveyCalls {
  private final Keyring keyring;
  private final Handles<Shard> shards;
  private final Dispatcher calls;

  private interface Work {
    void run(SurveyInput input, Survey survey, SurveyOutput.Builder output);
  }

  SurveyCalls(Keyring keyring, Handles<Shard> shards, Dispatcher calls) {
    this.keyring = keyring;
    this.shards = shards;
    this.calls = calls;
  }

  void register() {
    calls.accept(Calls.OPEN_SURVEY, request -> shards.get(request.getShard()).openSurvey(request));
    on(Calls.MARK, (input, survey, _) -> survey.mark(zone(input), input.getMarksBox()));
    on(Calls.PIN_PAGES, (input, survey, _) -> survey.pinPages(input.getPageIdsList()));
    on(
        Calls.MARK_SOUND,
        (input, survey, _) -> survey.markSound(zone(input), input.getSegmentsList()));
    on(
        Calls.CHECK_MARKS,
        (input, survey, output) ->
            output.setMissing(survey.lacksAny(zone(input), input.getMarksBox())));
    on(Calls.SWEEP_TOP_K, (input, survey, _) -> shards.get(input.getShard()).sweepTopK(survey));
    on(Calls.SWEEP_INDEX, this::sweepIndex);
    on(
        Calls.SWEEP_SEGMENTS,
        (input, survey, output) ->
            output.addAllVerdicts(survey.sweep(zone(input), input.getSegmentsList())));
    on(
        Calls.CLOSE_SURVEY,
        (input, survey, output) -> {
          output.setReached(survey.reached());
          shards.get(input.getShard()).closeSurvey();
        });
  }

  /** A value that fails its check goes too: it answers no look-up. */
  private void sweepIndex(SurveyInput input, Survey survey, SurveyOutput.Builder output) {
    Sealer values = IndexCodec.valueSealer(zone(input));
    for (LookupResult.Entry entry : input.getIndexEntriesList()) {
      try {
        IndexCodec.Value value = IndexCodec.Value.open(values, entry.getTag(), entry.getValue());
        if (!value.indexed().isStale(survey::isDead)) {
          continue;
        }
        // Since top-k was swept, another sender's look-up may have brought the entry back there.
        shards.get(input.getShard()).forgetInTopK(value.fingerprint());
        Address address = value.indexed().address();
        if (value.isPrivate() || survey.isDead(address)) {
          output.addDeadTags(entry.getTag());
        } else {
          output.addIndexEntries(
              new IndexCodec.Value(value.fingerprint(), new Indexed(address, Senders.NONE), false)
                  .seal(values, entry.getTag()));
        }
      } catch (Refusal refusal) {
        refusal.rethrowUnless(Reason.DAMAGED);
        output.addDeadTags(entry.getTag());
      }
    }
  }

  private void on(Call<SurveyInput, SurveyOutput> call, Work work) {
    calls.on(
        call,
        input ->
            shards
                .get(input.getShard())
                .inSurvey(
                    input.getGeneration(), (survey, output) -> work.run(input, survey, output)));
  }

  private ZoneKeys zone(SurveyInput input) {
    return keyring.zone(input.getZoneId());
  }
}

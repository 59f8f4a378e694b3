package dev.hapax.enclave.shard;

import dev.hapax.enclave.call.MemoryBudget;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.privacy.HotChunks;
import dev.hapax.enclave.segment.Address;
import dev.hapax.enclave.segment.Exchange;
import dev.hapax.enclave.survey.Survey;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.BeginLookup;
import dev.hapax.protocol.calls.FinishLookup;
import dev.hapax.protocol.calls.Lookup;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.calls.OpenShard;
import dev.hapax.protocol.calls.OpenSurvey;
import dev.hapax.protocol.calls.SurveyOutput;
import dev.hapax.protocol.failure.Reason;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One shard's tables and its look-up in progress. The host reads its index between the two calls.
 */
final class Shard {
  private static final int MAX_LOOKUP_CHUNKS = 32 * 1024;

  /** About what a look-up holds for a chunk: fingerprint, address, tag and two map entries. */
  private static final long LOOKUP_BYTES_PER_CHUNK = 384;

  private record Pending(Exchange exchange, Subject subject, IndexLookup lookup) {}

  private final int number;
  private final int shards;
  private final long tableBytes;
  private final @Nullable HotChunks hot;
  private final MemoryBudget tableMemory;
  private final MemoryBudget lookupMemory;
  private @Nullable Pending pending;
  private @Nullable Survey survey;
  private boolean closed;

  Shard(OpenShard request, MemoryBudget tableMemory, MemoryBudget lookupMemory) {
    this.tableMemory = tableMemory;
    this.lookupMemory = lookupMemory;
    number = request.getShard();
    shards = request.getShards();
    tableBytes = request.getTopK() == 0 ? 0 : HotChunks.bytesFor(request.getTopK());
    tableMemory.take(tableBytes);
    hot = request.getTopK() == 0 ? null : new HotChunks(request.getTopK());
  }

  synchronized Lookup begin(ZoneKeys zone, BeginLookup request) {
    Refusal.require(!closed, "the shard is closed");
    dropPending();
    var exchange = new Exchange(zone);
    Subject subject = Subject.open(zone, exchange, request);
    Refusal.require(subject.chunks() <= MAX_LOOKUP_CHUNKS, "the look-up is too large");
    Epochs.Current current =
        epochs(zone).forLookup(request.getEpoch(), subject.occurrences(), request.getNowMillis());
    // Top-k would carry a chunk from one epoch into the next, so it serves exact zones only.
    var lookup =
        new IndexLookup(
            new IndexCodec(zone, current.tagKey()), zone.privacy().hasExact() ? hot : null);
    subject.lost().forEach(chunk -> lookup.distrustTopK(chunk.fingerprint()));
    subject.forEachFingerprint((fingerprint, count) -> {
      Refusal.require(
          Limits.shardOf(Address.slotOf(fingerprint), shards) == number,
          "a chunk was sent to the wrong shard");
      lookup.want(fingerprint, count);
    });
    lookupMemory.take(subject.chunks() * LOOKUP_BYTES_PER_CHUNK);
    pending = new Pending(exchange, subject, lookup);
    return Lookup.newBuilder().setEpoch(current.epoch()).addAllTags(lookup.tags()).build();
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
            .setChunks(begun.subject().chunks())
            .setDamagedValues(lookup.accept(request.getValuesList()));
    begun.subject().answer(lookup, begun.exchange(), request.getGeneration(), result);
    if (survey != null) {
      // Whoever gets one of these addresses may commit it after marking has read the catalog.
      lookup.addresses().forEach(survey::pin);
    }
    lookup.finish(result);
    return result.build();
  }

  /** Ends the survey before it, whose generation can then sweep no more. */
  synchronized void openSurvey(OpenSurvey request) {
    Refusal.require(!closed, "the shard is closed");
    closeSurvey();
    tableMemory.take(Survey.bytesFor(request));
    survey = new Survey(request);
  }

  synchronized SurveyOutput inSurvey(
      long generation, BiConsumer<Survey, SurveyOutput.Builder> work) {
    if (survey == null || survey.generation() != generation) {
      throw new Refusal(
          Reason.NO_SUCH_HANDLE, "the shard's enclave has no survey of this generation");
    }
    SurveyOutput.Builder output = SurveyOutput.newBuilder();
    work.accept(survey, output);
    return output.build();
  }

  synchronized void sweepTopK(Survey finished) {
    if (hot != null) {
      hot.forgetIf(finished::isDead);
    }
  }

  synchronized void closeSurvey() {
    if (survey != null) {
      tableMemory.giveBack(survey.bytes());
      survey = null;
    }
  }

  synchronized void close() {
    closed = true;
    dropPending();
    closeSurvey();
    tableMemory.giveBack(tableBytes);
  }

  Epochs epochs(ZoneKeys zone) {
    return new Epochs(zone, number, shards);
  }

  private void dropPending() {
    if (pending != null) {
      lookupMemory.giveBack(pending.subject().chunks() * LOOKUP_BYTES_PER_CHUNK);
      pending = null;
    }
  }
}

package dev.hapax.ingest.collection;

import dev.hapax.ingest.cluster.ShardClient;
import dev.hapax.ingest.jobs.JobBook;
import dev.hapax.ingest.jobs.Progress;
import dev.hapax.messaging.CommandSender;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.jobs.Exemption;
import dev.hapax.protocol.shard.Marks;
import dev.hapax.protocol.shard.ShardCommand;
import dev.hapax.protocol.shard.ShardReply;
import dev.hapax.protocol.shard.SurveyCommand;
import dev.hapax.protocol.shard.SurveyReply;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One generation's survey on every shard. See the shard's side for what ends it. */
final class ShardSurvey implements AutoCloseable {
  private final ShardClient shards;
  private final long generation;
  private final List<Long> from;
  private boolean closed;

  private ShardSurvey(ShardClient shards, long generation, List<Long> from) {
    this.shards = shards;
    this.generation = generation;
    this.from = from;
  }

  /** A survey has fixed memory. If a shard has more than fits, further rounds take the rest. */
  static void inRounds(
      ShardClient shards, JobBook book, Progress progress, Consumer<ShardSurvey> round) {
    List<Long> from = Collections.nCopies(shards.refreshLayout().count(), 0L);
    while (from.stream().anyMatch(point -> point < Limits.SURVEY_END)) {
      try (var survey = new ShardSurvey(shards, book.drawNumber(), from)) {
        survey.onEveryShard(shard -> SurveyCommand.newBuilder().setOpen(survey.from.get(shard)));
        round.accept(survey);
        from = survey.finish();
        if (from.equals(survey.from)) {
          throw Refusal.unavailable("the shards' surveys have no room; raise --gc-memory");
        }
      }
      progress.add("rounds", 1);
    }
  }

  /** Marks must be sorted by this. A shard refuses the survey once it has another. */
  int shardCount() {
    return from.size();
  }

  long generation() {
    return generation;
  }

  void mark(Map<Integer, Marks> marks) {
    send(marks, SurveyCommand.Builder::setMark);
  }

  boolean lacksAny(Map<Integer, Marks> marks) {
    return send(marks, SurveyCommand.Builder::setCheck).stream().anyMatch(SurveyReply::getMissing);
  }

  void sweep(List<Exemption> exemptions, Progress progress) {
    untilDone(
        SurveyCommand.newBuilder()
            .setSweep(SurveyCommand.Sweep.newBuilder().addAllExemptions(exemptions))
            .build(),
        progress,
        reply -> progress.add("chunksDropped", reply.getChunksDropped()));
  }

  void markSound(Progress progress) {
    untilDone(SurveyCommand.newBuilder().setMarkSound(step()).build(), progress, _ -> {});
  }

  /** After a failure. It only frees the enclaves' memory early, so nobody waits for it. */
  @Override
  public void close() {
    if (!closed) {
      IntStream.range(0, shardCount())
          .forEach(shard -> {
            var _ = send(shard, SurveyCommand.newBuilder().setClose(step()));
          });
    }
  }

  private List<Long> finish() {
    closed = true;
    return onEveryShard(_ -> SurveyCommand.newBuilder().setClose(step())).stream()
        .map(SurveyReply::getReached)
        .toList();
  }

  private void untilDone(SurveyCommand command, Progress progress, Consumer<SurveyReply> listener) {
    progress.forEachShard(
        shardCount(),
        shard -> {
          for (boolean done = !covers(shard); !done; ) {
            SurveyReply reply =
                progress.step(
                    () -> CommandSender.reply(send(shard, command.toBuilder())).getSurvey());
            progress.advance(reply.getSegmentsSeen());
            listener.accept(reply);
            done = reply.getDone();
          }
        });
  }

  private List<SurveyReply> send(
      Map<Integer, Marks> marks,
      BiFunction<SurveyCommand.Builder, Marks, SurveyCommand.Builder> as) {
    return await(
        new TreeMap<>(marks)
            .entrySet().stream()
                .filter(it -> covers(it.getKey()))
                .map(it -> send(it.getKey(), as.apply(SurveyCommand.newBuilder(), it.getValue()))));
  }

  private List<SurveyReply> onEveryShard(IntFunction<SurveyCommand.Builder> command) {
    return await(
        IntStream.range(0, shardCount()).mapToObj(shard -> send(shard, command.apply(shard))));
  }

  private Future<ShardReply> send(int shard, SurveyCommand.Builder command) {
    return shards.send(
        shard,
        ShardCommand.newBuilder()
            .setSurvey(command.setGeneration(generation))
            .setShards(shardCount()));
  }

  private boolean covers(int shard) {
    return from.get(shard) < Limits.SURVEY_END;
  }

  private static List<SurveyReply> await(Stream<Future<ShardReply>> sending) {
    return sending.toList().stream()
        .map(pending -> CommandSender.reply(pending).getSurvey())
        .toList();
  }

  private static SurveyCommand.Step step() {
    return SurveyCommand.Step.getDefaultInstance();
  }
}

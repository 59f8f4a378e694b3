package dev.hapax.upkeep.collection;

import dev.hapax.cluster.ClusterStateClient;
import dev.hapax.cluster.ShardClient;
import dev.hapax.messaging.CommandSender;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.jobs.Exemption;
import dev.hapax.protocol.shard.MarkSetCommand;
import dev.hapax.protocol.shard.MarkSetReply;
import dev.hapax.protocol.shard.Marks;
import dev.hapax.protocol.shard.ShardCommand;
import dev.hapax.protocol.shard.ShardReply;
import dev.hapax.upkeep.jobs.Progress;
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

/** One generation's mark sets on all shards. A shard's restart or move ends its mark set. */
final class ClusterMarkSet implements AutoCloseable {
  private final ShardClient shards;
  private final long generation;
  private final List<Long> from;
  private boolean closed;

  private ClusterMarkSet(ShardClient shards, long generation, List<Long> from) {
    this.shards = shards;
    this.generation = generation;
    this.from = from;
  }

  /** A mark set has fixed memory. If a shard has more than fits, further rounds take the rest. */
  static void inRounds(
      ShardClient shards,
      ClusterStateClient stateClient,
      Progress progress,
      Consumer<ClusterMarkSet> round) {
    List<Long> from = Collections.nCopies(shards.refreshLayout().count(), 0L);
    while (from.stream().anyMatch(point -> point < Limits.MARK_SET_END)) {
      try (var markSet = new ClusterMarkSet(shards, stateClient.drawNumber(), from)) {
        markSet.onEveryShard(shard -> MarkSetCommand.newBuilder().setOpen(markSet.from.get(shard)));
        round.accept(markSet);
        from = markSet.finish();
        if (from.equals(markSet.from)) {
          throw Refusal.unavailable("the shards' mark sets have no room; raise --gc-memory");
        }
      }
      progress.add("rounds", 1);
    }
  }

  /** Returns the count to sort marks by. A shard with another count refuses the commands. */
  int shardCount() {
    return from.size();
  }

  long generation() {
    return generation;
  }

  void mark(Map<Integer, Marks> marks) {
    send(marks, MarkSetCommand.Builder::setMark);
  }

  boolean lacksAny(Map<Integer, Marks> marks) {
    return send(marks, MarkSetCommand.Builder::setCheck).stream()
        .anyMatch(MarkSetReply::getMissing);
  }

  void sweep(List<Exemption> exemptions, Progress progress) {
    untilDone(
        MarkSetCommand.newBuilder()
            .setSweep(MarkSetCommand.Sweep.newBuilder().addAllExemptions(exemptions))
            .build(),
        progress,
        reply -> progress.add("chunksDropped", reply.getChunksDropped()));
  }

  void markReadable(Progress progress) {
    untilDone(MarkSetCommand.newBuilder().setMarkReadable(step()).build(), progress, _ -> {});
  }

  /** Frees the enclaves' memory early after a failure. Nobody waits for the replies. */
  @Override
  public void close() {
    if (!closed) {
      IntStream.range(0, shardCount())
          .forEach(shard -> {
            var _ = send(shard, MarkSetCommand.newBuilder().setClose(step()));
          });
    }
  }

  private List<Long> finish() {
    closed = true;
    return onEveryShard(_ -> MarkSetCommand.newBuilder().setClose(step())).stream()
        .map(MarkSetReply::getReached)
        .toList();
  }

  private void untilDone(
      MarkSetCommand command, Progress progress, Consumer<MarkSetReply> listener) {
    progress.forEachShard(
        shardCount(),
        shard -> {
          for (boolean done = !covers(shard); !done; ) {
            MarkSetReply reply =
                progress.step(
                    () -> CommandSender.reply(send(shard, command.toBuilder())).getMarkSet());
            progress.advance(reply.getSegmentsSeen());
            listener.accept(reply);
            done = reply.getDone();
          }
        });
  }

  private List<MarkSetReply> send(
      Map<Integer, Marks> marks,
      BiFunction<MarkSetCommand.Builder, Marks, MarkSetCommand.Builder> as) {
    return await(
        new TreeMap<>(marks)
            .entrySet().stream()
                .filter(it -> covers(it.getKey()))
                .map(
                    it -> send(it.getKey(), as.apply(MarkSetCommand.newBuilder(), it.getValue()))));
  }

  private List<MarkSetReply> onEveryShard(IntFunction<MarkSetCommand.Builder> command) {
    return await(
        IntStream.range(0, shardCount()).mapToObj(shard -> send(shard, command.apply(shard))));
  }

  private Future<ShardReply> send(int shard, MarkSetCommand.Builder command) {
    return shards.send(
        shard,
        ShardCommand.newBuilder()
            .setMarkSet(command.setGeneration(generation))
            .setShards(shardCount()));
  }

  private boolean covers(int shard) {
    return from.get(shard) < Limits.MARK_SET_END;
  }

  private static List<MarkSetReply> await(Stream<Future<ShardReply>> sending) {
    return sending.toList().stream()
        .map(pending -> CommandSender.reply(pending).getMarkSet())
        .toList();
  }

  private static MarkSetCommand.Step step() {
    return MarkSetCommand.Step.getDefaultInstance();
  }
}

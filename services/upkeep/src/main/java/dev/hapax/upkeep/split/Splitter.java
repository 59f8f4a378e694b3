package dev.hapax.upkeep.split;

import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.ShardLayout;
import dev.hapax.messaging.CommandSender;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.jobs.Job;
import dev.hapax.protocol.shard.CopiedRecords;
import dev.hapax.protocol.shard.InitialState;
import dev.hapax.protocol.shard.RecordPage;
import dev.hapax.protocol.shard.ShardCommand;
import dev.hapax.protocol.shard.ShardQuery;
import dev.hapax.protocol.shard.ShardQuery.CopyRecords.Kind;
import dev.hapax.protocol.shard.ShardReply;
import dev.hapax.protocol.shard.Split;
import dev.hapax.upkeep.jobs.JobRunner;
import dev.hapax.upkeep.jobs.Progress;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Raises the shard count while the cluster serves. No bytes move: each new shard copies its
 * parent's records, and the next collection sorts the chunks out. The cluster serves at every step,
 * and any node can go on from the cluster state.
 */
public record Splitter(Cluster cluster) {

  /** Starts a split, or goes on with the one that leads to this count. */
  public JobRunner.Work splitInto(int count) {
    requirePossible(cluster.shards().refreshLayout(), count);
    return new JobRunner.Work(Job.Kind.SPLIT, 0, progress -> split(count, progress));
  }

  private static void requirePossible(ShardLayout layout, int to) {
    if (layout.next() != 0 && layout.next() != to) {
      throw new Refusal(
          Reason.CONFLICT, "the split into " + layout.next() + " shards has to finish first");
    }
    Refusal.require(
        to >= layout.count() && to <= Limits.SLOTS && to % layout.count() == 0,
        "the count must be a multiple of the present %d, and at most %d"
            .formatted(layout.count(), Limits.SLOTS));
  }

  private void split(int to, Progress progress) {
    ShardLayout layout = cluster.shards().refreshLayout();
    requirePossible(layout, to);
    if (layout.count() < to) {
      layout = change(layout, layout.counts(), to);
      begin(layout.count(), to, progress);
      // The copy precedes all writes to the child shards, so that none stores a chunk again.
      copyRecords(layout.count(), to, Kind.CONDEMNATIONS, progress);
      copyRecords(layout.count(), to, Kind.CONTAINERS, progress);
      layout = change(layout, Stream.concat(layout.counts().stream(), Stream.of(to)).toList(), to);
    }
    if (layout.formerCount().isPresent()) {
      int from = layout.formerCount().getAsInt();
      takeStep(Split.Step.NARROW, from, to, progress);
      copyRecords(from, to, Kind.RECENT_CONTAINERS, progress);
      takeStep(Split.Step.FINISH, from, to, progress);
      change(layout, layout.counts(), 0);
    }
    progress.add("shards", to);
  }

  /** The parents record their count before the topics stop telling it. */
  private void begin(int from, int to, Progress progress) {
    progress.phase("begin", 0);
    ShardCounts.add(cluster.blobs(), from);
    ShardCounts.add(cluster.blobs(), to);
    Split begin = Split.newBuilder().setStep(Split.Step.BEGIN).setFrom(from).setTo(to).build();
    List<InitialState> initialStates =
        IntStream.range(0, from)
            .mapToObj(parent -> run(parent, begin, progress).getInitialState())
            .toList();
    cluster.addPartitions().accept(to);
    for (int child = from; child < to; child++) {
      run(
          child,
          begin.toBuilder().setInitialState(initialStates.get(Limits.shardOf(child, from))).build(),
          progress);
    }
  }

  private void copyRecords(int from, int to, Kind kind, Progress progress) {
    progress.phase(
        Enums.dashed(kind),
        IntStream.range(0, from)
            .mapToLong(it -> cluster.shards().stats(it, true).getContainers())
            .sum());
    progress.forEachShard(
        from,
        parent -> {
          ShardQuery.Builder query = ShardQuery.newBuilder();
          query.getCopyRecordsBuilder().setKind(kind);
          RecordPage page;
          do {
            page = cluster.shards().query(parent, true, query).getRecords();
            for (CopiedRecords batch : page.getBatchesList()) {
              ShardCommand.Builder copy =
                  ShardCommand.newBuilder().setCopiedRecords(batch).setShards(to);
              progress.step(() ->
                  IntStream.iterate(parent + from, child -> child < to, child -> child + from)
                      .mapToObj(child -> cluster.shards().send(child, copy))
                      .toList()
                      .stream()
                      .map(CommandSender::reply)
                      .toList());
            }
            progress.advance(page.getContainersSeen());
            progress.report();
            query.getCopyRecordsBuilder().setAfter(page.getLastKey());
          } while (page.hasLastKey());
        });
  }

  private void takeStep(Split.Step step, int from, int to, Progress progress) {
    Split split = Split.newBuilder().setStep(step).setFrom(from).setTo(to).build();
    progress.forEachShard(to, shard -> run(shard, split, progress));
  }

  private ShardReply run(int shard, Split split, Progress progress) {
    return progress.step(
        () -> cluster.shards().run(shard, ShardCommand.newBuilder().setSplit(split)));
  }

  private ShardLayout change(ShardLayout layout, List<Integer> counts, int next) {
    var changed = new ShardLayout(counts, next);
    cluster.state().changeLayout(layout, changed);
    cluster.shards().refreshLayout();
    return changed;
  }
}

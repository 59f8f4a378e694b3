package dev.hapax.ingest.split;

import dev.hapax.ingest.cluster.Cluster;
import dev.hapax.ingest.cluster.ShardClient;
import dev.hapax.ingest.cluster.ShardLayout;
import dev.hapax.ingest.jobs.JobBook;
import dev.hapax.ingest.jobs.JobRunner;
import dev.hapax.ingest.jobs.Progress;
import dev.hapax.messaging.CommandSender;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.jobs.Job;
import dev.hapax.protocol.shard.Birthright;
import dev.hapax.protocol.shard.ShardCommand;
import dev.hapax.protocol.shard.ShardQuery;
import dev.hapax.protocol.shard.ShardReply;
import dev.hapax.protocol.shard.Split;
import dev.hapax.protocol.shard.Upkeep;
import dev.hapax.protocol.shard.UpkeepResult;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Raises the shard count while the cluster serves. No bytes move: each new shard copies its
 * parent's records, and the next collection sorts the chunks out. The cluster serves at every step,
 * and any node can go on from the ledger.
 */
public final class Splitter {
  private final Cluster cluster;
  private final ShardClient shards;
  private final JobBook book;

  public Splitter(Cluster cluster, ShardClient shards, JobBook book) {
    this.cluster = cluster;
    this.shards = shards;
    this.book = book;
  }

  /** Starts a split, or goes on with the one that leads to this count. */
  public JobRunner.Work splitInto(int count) {
    requirePossible(shards.refreshLayout(), count);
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
    ShardLayout layout = shards.refreshLayout();
    requirePossible(layout, to);
    if (layout.count() < to) {
      layout = change(layout, layout.counts(), to);
      begin(layout.count(), to, progress);
      // Before any write goes to the new shards, so that none stores a chunk again.
      bequeath(layout.count(), to, Upkeep.Estate.CONDEMNATIONS, progress);
      bequeath(layout.count(), to, Upkeep.Estate.CONTAINERS, progress);
      layout = change(layout, Stream.concat(layout.counts().stream(), Stream.of(to)).toList(), to);
    }
    if (layout.former().isPresent()) {
      int from = layout.former().getAsInt();
      takeStep(Split.Step.NARROW, from, to, progress);
      bequeath(from, to, Upkeep.Estate.RECENT_CONTAINERS, progress);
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
    List<Birthright> birthrights =
        IntStream.range(0, from)
            .mapToObj(parent -> run(parent, begin, progress).getBirthright())
            .toList();
    cluster.addPartitions().accept(to);
    for (int heir = from; heir < to; heir++) {
      run(
          heir,
          begin.toBuilder().setBirthright(birthrights.get(Limits.shardOf(heir, from))).build(),
          progress);
    }
  }

  private void bequeath(int from, int to, Upkeep.Estate estate, Progress progress) {
    progress.phase(
        Enums.dashed(estate),
        IntStream.range(0, from).mapToLong(it -> shards.stats(it, true).getContainers()).sum());
    progress.forEachShard(
        from,
        parent -> {
          Upkeep.Builder work = Upkeep.newBuilder().setBequeath(estate);
          UpkeepResult result;
          do {
            result =
                shards.query(parent, true, ShardQuery.newBuilder().setUpkeep(work)).getUpkeep();
            for (ShardCommand bequest : result.getCommandsList()) {
              progress.step(() ->
                  IntStream.iterate(parent + from, heir -> heir < to, heir -> heir + from)
                      .mapToObj(heir -> shards.send(heir, bequest.toBuilder().setShards(to)))
                      .toList()
                      .stream()
                      .map(CommandSender::reply)
                      .toList());
            }
            progress.advance(result.getContainersSeen());
            progress.report();
            work.setCursor(result.getNext());
          } while (result.hasNext());
        });
  }

  private void takeStep(Split.Step step, int from, int to, Progress progress) {
    Split split = Split.newBuilder().setStep(step).setFrom(from).setTo(to).build();
    progress.forEachShard(to, shard -> run(shard, split, progress));
  }

  private ShardReply run(int shard, Split split, Progress progress) {
    return progress.step(() -> shards.run(shard, ShardCommand.newBuilder().setSplit(split)));
  }

  private ShardLayout change(ShardLayout layout, List<Integer> counts, int next) {
    var changed = new ShardLayout(counts, next);
    book.changeLayout(layout, changed);
    shards.refreshLayout();
    return changed;
  }
}

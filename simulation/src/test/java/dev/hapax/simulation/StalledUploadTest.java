package dev.hapax.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import dev.hapax.http.Source;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.upload.Uploader;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.shard.ShardCommand;
import dev.hapax.protocol.shard.ShardStats;
import dev.hapax.simulation.world.Scheduler;
import dev.hapax.upkeep.jobs.JobRunner;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A stores X. B uploads X and stalls just before its commit, with all its chunks matched. A deletes
 * X, the clock jumps 48 hours, and collection runs twice before B goes on.
 */
class StalledUploadTest {
  @ParameterizedTest
  @CsvSource({"1,false", "2,false", "3,false", "1,true", "2,true", "3,true"})
  void theObjectReadsBack(long seed, boolean secondCycleStallsBeforeItsSweep) {
    Simulation.run(seed, _ -> {}, testbed -> play(testbed, secondCycleStallsBeforeItsSweep));
  }

  /** The retry of the last window must not go on as if the earlier window had been committed. */
  @Test
  void aWindowThatRunsOutOfAttemptsFailsTheUpload() {
    Simulation.run(1, _ -> {}, StalledUploadTest::refuseEveryHold);
  }

  /** The second window shares the first one's chunks, but its own generation is not outdated. */
  @Test
  void aWindowTakesTheNewAddressesOfAnEarlierOneThatIsRedone() {
    Simulation.runScript(StalledUploadTest::collectBetweenTwoWindows);
  }

  private static void collectBetweenTwoWindows(Testbed testbed) {
    Scheduler scheduler = testbed.run.scheduler;
    IngestNode node = testbed.deployment.ingest.getFirst();
    Caller tenant = testbed.model.accounts.getFirst().caller();
    ByteString half = Bytes.random(1 << 20);
    var hold =
        new Gate(
            testbed, command -> command instanceof CatalogCommand it && it.getPutHold().hasHold());
    var body = new RationedSource(testbed.run, half.concat(half));
    var upload =
        node.process.spawn(
            "upload",
            () ->
                node.uploader.put(
                    IngestNode.requestFor(tenant, "a"), Metadata.getDefaultInstance(), body));

    body.allow(half.size());
    hold.awaitArrival();
    node.jobs.start(node.collector.cycle(Operator.THOROUGH)).await();
    assertThat(node.shards.sum(ShardStats::getStoredBytes)).isZero();
    body.allow(half.size() - 1);
    scheduler.pause(Duration.ofSeconds(30));
    assertThat(node.shards.sum(ShardStats::getStoredBytes))
        .as("what the second window has stored")
        .isBetween(1L, half.size() / 2L);
    hold.open();
    body.allow(1);
    scheduler.await(upload);

    assertThat(node.read(tenant, "a", 2 * half.size())).isEqualTo(half.concat(half));
  }

  private static boolean refuseEveryHold(Testbed testbed) {
    Bootstrap.run(testbed);
    var holdIsSent = new CompletableFuture<Boolean>();
    var bodyHasEnded = new CompletableFuture<Boolean>();
    testbed.run.beforeSending =
        command -> {
          if (command instanceof CatalogCommand it && it.getPutHold().hasHold()) {
            holdIsSent.complete(true);
            testbed.run.scheduler.await(bodyHasEnded);
            throw Refusal.outdated("the hold is refused");
          }
        };
    var content = new SlowSource(testbed.run, Bytes.random(600_000), false);
    // The body stalls before its end, so that its first window is flushed.
    Source body =
        (buffer, offset, length, patience) -> {
          int read = content.read(buffer, offset, length, patience);
          if (read < 0 && !holdIsSent.isDone()) {
            testbed.run.scheduler.pause(patience);
            return 0;
          }
          if (read < 0) {
            bodyHasEnded.complete(true);
          }
          return read;
        };
    Caller tenant = testbed.model.accounts.getFirst().caller();
    Uploader uploader = testbed.deployment.ingest.getFirst().uploader;

    assertThatThrownBy(() ->
            uploader.put(IngestNode.requestFor(tenant, "a"), Metadata.getDefaultInstance(), body))
        .hasMessage("the hold is refused");
    return true;
  }

  private static boolean play(Testbed testbed, boolean stallCycle) {
    Bootstrap.run(testbed);
    Scheduler scheduler = testbed.run.scheduler;
    IngestNode node = testbed.deployment.ingest.getFirst();
    Caller tenant = testbed.model.accounts.getFirst().caller();
    ByteString content = Bytes.random(400_000);
    node.put(tenant, "a", content);

    var commit =
        new Gate(testbed, command -> command instanceof CatalogCommand it && it.hasPutObject());
    var upload = node.process.spawn("b", () -> node.put(tenant, "b", content));
    commit.awaitArrival();
    delete(node, tenant, "a");
    scheduler.clock().jumpWallClock(Duration.ofDays(2));
    node.jobs.start(node.collector.cycle(Operator.THOROUGH)).await();
    assertThat(node.shards.sum(ShardStats::getStoredBytes)).isZero();

    if (stallCycle) {
      // So that B's second try matches chunks that this cycle has not marked.
      node.put(tenant, "a", content);
      delete(node, tenant, "a");
    }
    var sweep =
        new Gate(
            testbed,
            command ->
                stallCycle && command instanceof ShardCommand it && it.getMarkSet().hasSweep());
    JobRunner.Started second = node.jobs.start(node.collector.cycle(Operator.THOROUGH));
    if (stallCycle) {
      sweep.awaitArrival();
    } else {
      second.await();
    }
    commit.open();
    scheduler.await(upload);
    sweep.open();
    second.await();

    assertThat(node.read(tenant, "b", content.size())).isEqualTo(content);
    assertThat(testbed.run.tally.of(Event.REDONE_COMMIT)).isPositive();
    return true;
  }

  private static void delete(IngestNode node, Caller tenant, String key) {
    node.catalog.run(
        tenant.route(),
        CatalogCommand.newBuilder()
            .setDeleteObject(
                CatalogCommand.DeleteObject.newBuilder()
                    .setName(tenant.object(TenantModel.BUCKET, key))));
  }

  /** Holds up the senders of the commands that match. Of a commit, only the first. */
  private static final class Gate {
    private final Scheduler scheduler;
    private final CompletableFuture<Boolean> reached = new CompletableFuture<>();
    private final CompletableFuture<Boolean> opened = new CompletableFuture<>();

    Gate(Testbed testbed, Predicate<MessageLite> holds) {
      scheduler = testbed.run.scheduler;
      testbed.run.beforeSending =
          command -> {
            if (holds.test(command)
                && (reached.complete(true) || command instanceof ShardCommand)) {
              scheduler.await(opened);
            }
          };
    }

    void awaitArrival() {
      scheduler.await(reached);
    }

    void open() {
      opened.complete(true);
    }
  }
}

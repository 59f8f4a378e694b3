package dev.hapax.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.cluster.upkeep.CollectionPolicy;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.catalog.Checkpoint;
import dev.hapax.protocol.jobs.Job;
import dev.hapax.protocol.shard.ShardStats;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CheckpointsTest {
  private static final Duration DAY = Duration.ofDays(1);
  private static final CollectionPolicy DAILY = new CollectionPolicy(DAY, DAY, 0, 0);

  @Test
  void onAQuietStoreDeletedDataStaysForAWholeDayAfterItsDeletionAndThenGoes() {
    withDeletedObject(
        Duration.ofHours(25),
        testbed -> {
          for (Duration wait : List.of(Duration.ofMinutes(5), Duration.ofHours(23))) {
            testbed.operator.letPass(wait);
            testbed.operator.collect(DAILY);
            assertThat(segments(testbed)).isPositive();
          }
          testbed.operator.letPass(Duration.ofHours(2));
          testbed.operator.collect(DAILY);
          assertThat(segments(testbed)).isZero();
        });
  }

  @Test
  void aClockThatJumpsAheadDoesNotShortenTheGracePeriodNotEvenAcrossARestart() {
    withDeletedObject(
        Duration.ZERO,
        testbed -> {
          testbed.operator.collect(DAILY);
          testbed.run.scheduler.clock().jumpWallClock(Duration.ofDays(365));
          testbed.operator.collect(DAILY);
          testbed.deployment.restartAll();
          testbed.operator.collect(DAILY);
          assertThat(segments(testbed)).isPositive();
        });
  }

  @Test
  void everyCheckpointOfTheLastDayStaysAndOlderOnesThinOutToSeven() {
    Simulation.runScript(testbed -> {
      IngestNode node = testbed.deployment.ingest.getFirst();
      long oldest = node.checkpoints.numbers().getLast();
      for (int hour = 0; hour < 48; hour++) {
        testbed.operator.letPass(Duration.ofHours(1));
        testbed.operator.checkpoint();
      }
      List<Checkpoint> kept = node.checkpoints.usable();
      assertThat(kept)
          .extracting(Checkpoint::getNumber)
          .isEqualTo(node.checkpoints.numbers())
          .hasSize(26 + 7)
          .endsWith(oldest);
      List<Long> hoursOld =
          kept.stream()
              .map(it -> (kept.getFirst().getTakenMillis() - it.getTakenMillis()) / 3_600_000)
              .toList();
      assertThat(hoursOld.subList(0, 26)).isEqualTo(LongStream.range(0, 26).boxed().toList());
    });
  }

  @Test
  void aCheckpointHoldsOnlyTheChangesUnlessItsBaseIsDamaged() {
    Simulation.runScript(testbed -> {
      IngestNode node = testbed.deployment.ingest.getFirst();
      testbed
          .model
          .activeKeys()
          .forEach(key -> testbed.writer.put(key, Bytes.random(4000), /* stalls= */ false));
      testbed.operator.collect(Operator.THOROUGH);
      Checkpoint whole = node.checkpoints.usable().getFirst();
      testbed.writer.delete(testbed.model.accounts.getFirst().spare);
      testbed.operator.checkpoint();
      Checkpoint changes = node.checkpoints.usable().getFirst();
      assertThat(changes.getBase().getNumber()).isEqualTo(whole.getNumber());
      assertThat(changes.getBytes()).isBetween(1L, 1000L);
      testbed.quieten();

      int partition = whole.getPartsList().indexOf(1);
      node.blobs.delete(BlobNames.checkpointPart(whole.getNumber(), partition, 0));
      testbed.operator.checkpoint();
      assertThat(node.checkpoints.usable().getFirst().hasBase()).isFalse();
    });
  }

  @ParameterizedTest
  @ValueSource(strings = {BlobNames.CHECKPOINTS, BlobNames.CHECKPOINT_PARTS})
  void aDamagedCheckpointKeepsItsDataForTheGracePeriod(String folder) {
    withDeletedObject(
        Duration.ZERO,
        testbed -> {
          testbed.quieten();
          IngestNode node = testbed.deployment.ingest.getFirst();
          long number = node.checkpoints.numbers().getFirst();
          String name = node.blobs.list(folder, "", 100).getLast().name();
          ByteString backup = node.blobs.read(name);
          node.blobs.put(name, List.of(Bytes.random(backup.size())));

          for (int cycle = 0; cycle < 2; cycle++) {
            assertThat(cycle(node).getFiguresMap()).containsEntry("damagedCheckpoints", 1L);
          }
          assertThat(segments(testbed)).isPositive();
          node.blobs.put(name, List.of(backup));
          assertThat(node.checkpoints.usable()).extracting(Checkpoint::getNumber).contains(number);
          assertThat(node.checkpoints.wholenessCheck(() -> {}).test(number)).isTrue();

          node.blobs.put(name, List.of(Bytes.random(backup.size())));
          testbed.operator.letPass(Duration.ofHours(25));
          cycle(node);
          assertThat(node.checkpoints.numbers()).doesNotContain(number);
          assertThat(segments(testbed)).isZero();
        });
  }

  /** As when Kafka's folder comes from an old backup: to that catalog, newer data is garbage. */
  @Test
  void aCheckpointThatThisCatalogNeverBeganStopsTheStartAndEveryCycle() {
    Simulation.run(
        1,
        _ -> {},
        testbed -> {
          Bootstrap.run(testbed);
          IngestNode node = testbed.deployment.ingest.getFirst();
          KeyHistory key = testbed.model.accounts.getFirst().spare;
          testbed.writer.put(key, Bytes.random(100_000), /* stalls= */ false);
          testbed.writer.delete(key);
          node.blobs.put(BlobNames.checkpoint(1000), List.of(Bytes.random(100)));
          List<String> files = testbed.deployment.disk.files();

          assertThatThrownBy(node.restorer::establishOrWait).hasMessageContaining("old copy");
          assertThatThrownBy(() -> node.jobs.start(node.collector.cycle(Operator.THOROUGH)).await())
              .hasMessageContaining("old copy");
          assertThat(testbed.deployment.disk.files()).isEqualTo(files);
          return true;
        });
  }

  /** The object is put and checkpointed, and deleted after the wait. */
  private static void withDeletedObject(Duration wait, Consumer<Testbed> test) {
    Simulation.runScript(testbed -> {
      KeyHistory key = testbed.model.accounts.getFirst().spare;
      testbed.writer.put(key, Bytes.random(100_000), /* stalls= */ false);
      testbed.operator.checkpoint();
      testbed.operator.letPass(wait);
      testbed.writer.delete(key);
      test.accept(testbed);
    });
  }

  private static Job cycle(IngestNode node) {
    return node.jobs.start(node.collector.cycle(DAILY)).await();
  }

  private static long segments(Testbed testbed) {
    return testbed.deployment.askAnyNode(node -> node.shards.sum(ShardStats::getSegments));
  }
}

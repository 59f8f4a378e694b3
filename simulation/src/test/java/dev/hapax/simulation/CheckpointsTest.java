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
        cast -> {
          for (Duration wait : List.of(Duration.ofMinutes(5), Duration.ofHours(23))) {
            cast.operator.letPass(wait);
            cast.operator.collect(DAILY);
            assertThat(segments(cast)).isPositive();
          }
          cast.operator.letPass(Duration.ofHours(2));
          cast.operator.collect(DAILY);
          assertThat(segments(cast)).isZero();
        });
  }

  @Test
  void aClockThatJumpsAheadDoesNotShortenTheGracePeriodNotEvenAcrossARestart() {
    withDeletedObject(
        Duration.ZERO,
        cast -> {
          cast.operator.collect(DAILY);
          cast.run.scheduler.clock().jumpWallClock(Duration.ofDays(365));
          cast.operator.collect(DAILY);
          cast.deployment.restartAll();
          cast.operator.collect(DAILY);
          assertThat(segments(cast)).isPositive();
        });
  }

  @Test
  void everyCheckpointOfTheLastDayStaysAndOlderOnesThinOutToSeven() {
    Simulation.runScript(cast -> {
      IngestNode node = cast.deployment.ingest.getFirst();
      long oldest = node.checkpoints.numbers().getLast();
      for (int hour = 0; hour < 48; hour++) {
        cast.operator.letPass(Duration.ofHours(1));
        cast.operator.checkpoint();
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
    Simulation.runScript(cast -> {
      IngestNode node = cast.deployment.ingest.getFirst();
      cast.model
          .activeKeys()
          .forEach(key -> cast.writer.put(key, Bytes.random(4000), /* stalls= */ false));
      cast.operator.collect(Operator.THOROUGH);
      Checkpoint whole = node.checkpoints.usable().getFirst();
      cast.writer.delete(cast.model.accounts.getFirst().spare);
      cast.operator.checkpoint();
      Checkpoint changes = node.checkpoints.usable().getFirst();
      assertThat(changes.getBase().getNumber()).isEqualTo(whole.getNumber());
      assertThat(changes.getBytes()).isBetween(1L, 1000L);
      cast.quieten();

      int partition = whole.getPartsList().indexOf(1);
      node.blobs.delete(BlobNames.checkpointPart(whole.getNumber(), partition, 0));
      cast.operator.checkpoint();
      assertThat(node.checkpoints.usable().getFirst().hasBase()).isFalse();
    });
  }

  @ParameterizedTest
  @ValueSource(strings = {BlobNames.CHECKPOINTS, BlobNames.CHECKPOINT_PARTS})
  void aDamagedCheckpointKeepsItsDataForTheGracePeriod(String folder) {
    withDeletedObject(
        Duration.ZERO,
        cast -> {
          cast.quieten();
          IngestNode node = cast.deployment.ingest.getFirst();
          long number = node.checkpoints.numbers().getFirst();
          String name = node.blobs.list(folder, "", 100).getLast().name();
          ByteString backup = node.blobs.read(name);
          node.blobs.put(name, List.of(Bytes.random(backup.size())));

          for (int cycle = 0; cycle < 2; cycle++) {
            assertThat(cycle(node).getFiguresMap()).containsEntry("damagedCheckpoints", 1L);
          }
          assertThat(segments(cast)).isPositive();
          node.blobs.put(name, List.of(backup));
          assertThat(node.checkpoints.usable()).extracting(Checkpoint::getNumber).contains(number);
          assertThat(node.checkpoints.wholeOnes(() -> {}).test(number)).isTrue();

          node.blobs.put(name, List.of(Bytes.random(backup.size())));
          cast.operator.letPass(Duration.ofHours(25));
          cycle(node);
          assertThat(node.checkpoints.numbers()).doesNotContain(number);
          assertThat(segments(cast)).isZero();
        });
  }

  /** As when Kafka's folder comes from an old backup: to that catalog, newer data is garbage. */
  @Test
  void aCheckpointThatThisCatalogNeverBeganStopsTheStartAndEveryCycle() {
    Simulation.run(
        1,
        _ -> {},
        cast -> {
          Founding.found(cast);
          IngestNode node = cast.deployment.ingest.getFirst();
          KeyHistory key = cast.model.accounts.getFirst().spare;
          cast.writer.put(key, Bytes.random(100_000), /* stalls= */ false);
          cast.writer.delete(key);
          node.blobs.put(BlobNames.checkpoint(1000), List.of(Bytes.random(100)));
          List<String> files = cast.deployment.disk.files();

          assertThatThrownBy(node.restorer::establishOrWait).hasMessageContaining("old copy");
          assertThatThrownBy(() -> node.jobs.start(node.collector.cycle(Operator.THOROUGH)).await())
              .hasMessageContaining("old copy");
          assertThat(cast.deployment.disk.files()).isEqualTo(files);
          return true;
        });
  }

  /** The object is put and checkpointed, and deleted after the wait. */
  private static void withDeletedObject(Duration wait, Consumer<Cast> test) {
    Simulation.runScript(cast -> {
      KeyHistory key = cast.model.accounts.getFirst().spare;
      cast.writer.put(key, Bytes.random(100_000), /* stalls= */ false);
      cast.operator.checkpoint();
      cast.operator.letPass(wait);
      cast.writer.delete(key);
      test.accept(cast);
    });
  }

  private static Job cycle(IngestNode node) {
    return node.jobs.start(node.collector.cycle(DAILY)).await();
  }

  private static long segments(Cast cast) {
    return cast.deployment.askAnyNode(node -> node.shards.sum(ShardStats::getSegments));
  }
}

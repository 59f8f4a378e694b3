package dev.hapax.standalone.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hapax.blobstore.BlobNames;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.catalog.Checkpoint;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class CheckpointsTest {
  @Test
  void ofADaysCheckpointsEightStayEverFurtherApart() {
    Simulation.run(
        1,
        _ -> {},
        cast -> {
          Founding.found(cast);
          IngestNode node = cast.deployment.ingest.getFirst();
          long oldest = node.checkpoints.numbers().getLast();
          for (int quarterHour = 0; quarterHour < 96; quarterHour++) {
            cast.run.scheduler.clock().jumpWallClock(Duration.ofMinutes(15));
            node.jobs.start(node.checkpointer.checkpoint()).await();
          }

          List<Checkpoint> kept = node.checkpoints.usable();
          assertThat(kept)
              .extracting(Checkpoint::getNumber)
              .isEqualTo(node.checkpoints.numbers())
              .hasSize(8)
              .endsWith(oldest);
          List<Long> minutesOld =
              kept.stream()
                  .map(it -> (kept.getFirst().getTakenMillis() - it.getTakenMillis()) / 60_000)
                  .toList();
          assertThat(minutesOld.get(1)).isEqualTo(15);
          assertThat(minutesOld.get(3)).as("%s", minutesOld).isLessThan(3 * 60);
          assertThat(minutesOld.get(6)).as("%s", minutesOld).isGreaterThan(3 * 60);
          return true;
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
}

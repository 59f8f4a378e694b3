package dev.hapax.dedup.shard;

import static dev.hapax.enclave.rig.Samples.flip;
import static dev.hapax.enclave.rig.Samples.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.PrivacySettings;
import dev.hapax.protocol.calls.Lookup;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The policies that count, through restarts and a shortage of memory. */
class CountersTest {
  private static final ByteString DATA = randomBytes(1, 300_000);
  private static final ByteString SMALL = randomBytes(2, 20_000);
  private static final long BUDGET = 1 << 20;

  private final ShardPartition shard =
      new ShardPartition(new ShardMachine.Sizes(0, 1024, BUDGET, 16));

  /**
   * With the narrower sketch a whole copy, of two pages with the wider, comes every few uploads.
   */
  @ParameterizedTest
  @CsvSource({"500, 3", "20000, 0", "20000, 160"})
  void aRestartLosesNoCountAndNoSavings(int width, int uploadsBefore) {
    var writer = new ZoneWriter(shard, PrivacySettings.estimated(uploadsBefore + 3, width));
    long entries = writer.put(SMALL);
    for (int i = 0; i < uploadsBefore; i++) {
      writer.put(SMALL);
    }
    assertThat(shard.state.countKeys('n')).isLessThan(10);

    List<Long> added = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      shard.restart();
      added.add(writer.put(SMALL));
    }

    assertThat(added).containsExactly(0L, 0L, entries, 0L);
    assertThat(shard.zone(writer.zone).getEpoch().getNumber()).isEqualTo(1);
  }

  @Test
  void damagedCountersEndTheEpochAndAreDropped() {
    var writer = new ZoneWriter(shard, PrivacySettings.tuned(1, 5000));
    long entries = writer.put(DATA);
    assertThat(writer.put(DATA)).isZero();
    shard.state.entries.compute(
        shard.state.entries.ceilingKey(ShardTables.COUNTERS), (_, box) -> flip(box, 50));
    shard.restart();

    assertThat(writer.put(DATA)).isEqualTo(entries);
    assertThat(shard.zone(writer.zone).getEpoch().getNumber()).isEqualTo(2);
    assertThat(shard.state.countKeys('n')).isEqualTo(1);
  }

  @Test
  void exactCountersEndTheirEpochAtARestartAndWhenTheyAreFull() {
    var writer = new ZoneWriter(shard, PrivacySettings.epochExact(15, 100));
    long entries = writer.put(DATA);
    assertThat(writer.put(DATA)).isZero();
    shard.restart();
    assertThat(writer.put(DATA)).isEqualTo(entries);
    assertThat(shard.zone(writer.zone).getEpoch().getNumber()).isEqualTo(2);

    writer.put(randomBytes(3, 2_700_000));
    assertThat(shard.zone(writer.zone).getEpoch().getNumber()).isEqualTo(3);
    assertThat(shard.state.countKeys('n')).isZero();
  }

  @Test
  void zonesTakeTurnsWithinTheBudgetAndKeepTheirCounts() {
    List<ZoneWriter> writers =
        Stream.generate(() -> new ZoneWriter(shard, PrivacySettings.estimated(2, 25_000)))
            .limit(5)
            .toList();
    for (int round = 0; round < 4; round++) {
      for (ZoneWriter writer : writers) {
        assertThat(writer.put(SMALL) > 0)
            .as("a new copy in round %d", round)
            .isEqualTo(round % 2 == 0);
      }
    }
    assertThat(shard.seen.lookups)
        .extracting(Lookup::getTableBytesHeld)
        .allMatch(it -> it <= BUDGET)
        .anyMatch(it -> it > BUDGET / 2);

    var tooLarge = new ZoneWriter(shard, PrivacySettings.estimated(2, 70_000));
    assertThatThrownBy(() -> tooLarge.put(DATA))
        .hasMessageContaining("1 MiB for tables are in use");
  }

  /** A small upload's chunks get their copies only at the shard, a large one's with its offer. */
  @ParameterizedTest
  @ValueSource(ints = {20_000, 270_000})
  void aDamagedLaterCopyLeavesTheIndexAndHasTheFirstAsItsDonor(int size) {
    ByteString data = randomBytes(4, size);
    var writer = new ZoneWriter(shard, PrivacySettings.estimated(2, 5000));
    ZoneWriter.Started first = writer.start(data);
    writer.finish(first);
    writer.put(data);
    ZoneWriter.Started third = writer.start(data);
    writer.finish(third);

    assertThat(writer.damage(third.segments().getFirst().getId()))
        .containsExactly(first.segments().getFirst().getId());
    writer.assertReadsBack(writer.finish(writer.start(data)));
  }
}

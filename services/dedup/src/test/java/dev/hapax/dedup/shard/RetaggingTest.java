package dev.hapax.dedup.shard;

import static dev.hapax.enclave.rig.Samples.flip;
import static dev.hapax.enclave.rig.Samples.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.PrivacySettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The epochs of an exact zone, with top-k off. */
class RetaggingTest {
  private static final int BATCH = 16;
  private static final ByteString DATA = randomBytes(1, 2_750_000);

  private final ShardPartition shard =
      new ShardPartition(new ShardMachine.Sizes(0, 1024, 0, BATCH));
  private final ZoneWriter writer = new ZoneWriter(shard, PrivacySettings.exact());
  private final ByteString zone = writer.zone;

  @Test
  void whatCameBeforeAndDuringARotationIsKnownAfterIt() {
    List<ByteString> contents = new ArrayList<>(List.of(DATA));
    long entries = writer.put(DATA);

    assertThat(shard.rotate(zone)).isEqualTo(2);
    for (int seed = 2; shard.zone(zone).getEpoch().getNumber() == 1; seed++) {
      contents.add(randomBytes(seed, 150_000));
      entries += writer.put(contents.getLast());
      assertThat(writer.put(DATA)).isZero();
      assertThat(shard.rotate(zone)).as("asked again").isEqualTo(2);
      shard.restart();
      shard.maintain();
    }
    Set<ByteString> oldTags = shard.seen.tagsLookedUp();
    shard.settle(zone);
    shard.seen.lookups.clear();

    assertThat(shard.indexEntries()).isEqualTo(entries).isEqualTo(shard.zone(zone).getEntries());
    assertThat(contents).hasSizeGreaterThan(5).allMatch(it -> writer.put(it) == 0);
    assertThat(shard.seen.tagsLookedUp())
        .as("a shared and a private one for each chunk")
        .hasSize(2 * (int) entries)
        .doesNotContainAnyElementsOf(oldTags);
    assertThat(shard.state.countKeys('t')).isZero();
    writer.assertAllReadBack();
  }

  @Test
  void noBatchIsSmallAndNoneKeepsItsOrder() {
    writer.put(DATA);
    shard.rotate(zone);
    shard.settle(zone);

    assertThat(shard.seen.retagged)
        .hasSizeGreaterThan(3)
        .allSatisfy(batch ->
            assertThat(batch).hasSizeBetween(BATCH, 2 * BATCH).isSortedAccordingTo(Bytes::compare));
  }

  @Test
  void aChunkThatIsLostAfterItsEntryWasCopiedIsNotHandedOut() {
    writer.put(DATA);
    copyMostOfTheIndex();
    List<ByteString> firstAttempt = shard.seen.retagged.getFirst();

    writer.damage(shard.host.segments.keySet().iterator().next());
    shard.settle(zone);

    writer.assertReadsBack(writer.finish(writer.start(DATA)));
    assertThat(shard.seen.tagsLookedUp()).doesNotContainAnyElementsOf(firstAttempt);
    assertThat(shard.zone(zone).getEntries()).isEqualTo(shard.indexEntries());
  }

  @Test
  void norIsOneThatIsCollected() {
    long entries = writer.put(DATA);
    copyMostOfTheIndex();

    writer.collectEverything();
    shard.settle(zone);

    assertThat(shard.indexEntries()).isZero();
    assertThat(writer.put(DATA)).isEqualTo(entries).isEqualTo(shard.zone(zone).getEntries());
    writer.assertAllReadBack();
  }

  @Test
  void aDamagedEntryIsLeftBehindAndADamagedEpochReplaced() {
    long entries = writer.put(DATA);
    shard.state.entries.compute(
        shard.state.entries.ceilingKey(ShardTables.INDEX), (_, value) -> flip(value, 50));
    shard.rotate(zone);
    shard.settle(zone);
    assertThat(shard.indexEntries()).isEqualTo(entries - 1);

    copyMostOfTheIndex();
    damageEpoch();
    shard.maintain();
    shard.clock.nowMillis += 60_000;
    shard.settle(zone);

    assertThat(shard.zone(zone).getEpoch().getNumber()).isEqualTo(3);
    assertThat(shard.indexEntries()).isZero();
  }

  @ParameterizedTest(name = "after {0} times the entries and a factor of {1}")
  @CsvSource({"4, 2, 5", "1, 6, 7"})
  void anEpochEndsWhenItsLookUpsHavePassedBothLimits(int limitInEntries, int factor, int uploads) {
    // The zones cut differently, so the limit is only near that many times this one's entries.
    long about = writer.put(DATA);
    var other =
        new ZoneWriter(shard, PrivacySettings.exact(limitInEntries * about + about / 2, factor));
    int done = 0;
    while (!shard.zone(other.zone).getEpoch().getRetagging() && done++ < 20) {
      other.put(DATA);
    }
    // The first upload looks each chunk up twice, and the last only finds that the epoch is over.
    assertThat(done).isBetween(uploads - 1, uploads + 1);
  }

  /**
   * A look-up then starts the next epoch under another key, with the copy's entries in its place.
   */
  @Test
  void anEntryThatNoLookUpCanReachIsNotBroughtBack() {
    writer.put(DATA);
    copyMostOfTheIndex();
    damageEpoch();
    long reachable = writer.put(randomBytes(2, 20_000));
    shard.rotate(zone);
    shard.settle(zone);

    assertThat(shard.indexEntries()).isEqualTo(reachable);
  }

  private void damageEpoch() {
    ShardTables.updateZone(
        shard.state,
        zone,
        it -> it.setEpoch(it.getEpoch().toBuilder().setBox(flip(it.getEpoch().getBox(), 50))));
  }

  private void copyMostOfTheIndex() {
    shard.rotate(zone);
    while (shard.zone(zone).getRetagging().getEntries()
        < shard.zone(zone).getEntries() - 3 * BATCH) {
      shard.maintain();
    }
  }
}

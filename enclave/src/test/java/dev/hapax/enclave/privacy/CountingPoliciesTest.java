package dev.hapax.enclave.privacy;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.PrivacySettings;
import dev.hapax.protocol.keys.Privacy;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CountingPoliciesTest {
  private static final List<ByteString> CHUNKS =
      IntStream.range(0, 40_000).mapToObj(it -> Bytes.sha256(Bytes.ofInt(it))).toList();

  private record Stored(int chunk, int copy) {}

  /** Whole backups again and again are TED's worst case: t is always one behind. */
  @ParameterizedTest(name = "b = {0}, width {1}")
  @CsvSource({"1, 100000", "1.05, 100000", "1.2, 100000", "1.05, 2000", "1.2, 2000"})
  void tunedNeverPassesItsCeiling(double blowup, int width) {
    var random = new Random(width);
    PrivacyPolicy.Counters counters = counters(PrivacySettings.tuned(blowup, width), 1);
    Set<Stored> stored = new HashSet<>();
    int distinct = 20_000;
    for (int backup = 0; backup < 12; backup++) {
      int shift = random.nextInt(distinct);
      for (int i = 0; i < 2 * distinct; i++) {
        int chunk = (shift + i / 2) % distinct;
        stored.add(new Stored(chunk, counters.copyFor(CHUNKS.get(chunk))));
      }
    }
    assertThat((double) stored.size() / distinct)
        .isBetween(1 + (blowup - 1) / 4, blowup == 1 ? 1 : blowup + 0.015);
  }

  @Test
  void tunedStillSplitsAFrequentChunkLongAfterItsSketchHasFilled() {
    PrivacyPolicy.Counters counters = counters(PrivacySettings.tuned(1.1, 2000), 1);
    CHUNKS.subList(1, 30_000).forEach(counters::copyFor);
    Map<Integer, Integer> writesByCopy = new HashMap<>();
    for (ByteString other : CHUNKS.subList(30_000, 40_000)) {
      counters.copyFor(other);
      writesByCopy.merge(counters.copyFor(CHUNKS.getFirst()), 1, Integer::sum);
    }
    assertThat(Collections.max(writesByCopy.values())).isLessThan(1000);
  }

  @Test
  void tunedPicksAtRandomButItsMemoryDependsOnTheChunksAlone() {
    PrivacyPolicy policy = PrivacyPolicy.of(PrivacySettings.tuned(1.2, 4000), 1);
    IntUnaryOperator chunkAt = write -> write % 2 == 0 ? write % 10 : write;
    List<ByteBuffer> memories = new ArrayList<>();
    List<List<Integer>> copies = new ArrayList<>();
    for (int seed = 0; seed < 2; seed++) {
      memories.add(TableBytes.allocate(policy.counterBytes()));
      PrivacyPolicy.Counters counters = policy.countIn(memories.getLast(), new Random(seed));
      copies.add(
          IntStream.range(0, 5000)
              .map(chunkAt)
              .mapToObj(CHUNKS::get)
              .map(counters::copyFor)
              .toList());
    }
    assertThat(copies.getFirst()).isNotEqualTo(copies.getLast());
    assertThat(memories.getFirst().array()).isEqualTo(memories.getLast().array());
  }

  @Test
  void estimatedHasNoRoomOnceACounterCouldStopRising() {
    PrivacyPolicy policy = PrivacyPolicy.of(PrivacySettings.estimated(2, 1), 1);
    ByteBuffer memory = TableBytes.allocate(policy.counterBytes()).order(ByteOrder.LITTLE_ENDIAN);
    for (int at = 0; at < 4; at++) {
      memory.putInt(at * Integer.BYTES, Integer.MAX_VALUE - 3);
    }
    PrivacyPolicy.Counters counters = policy.countIn(memory, new Random(1));
    counters.copyFor(CHUNKS.getFirst());

    assertThat(counters.haveRoomFor(2)).isTrue();
    assertThat(counters.haveRoomFor(3)).isFalse();
  }

  @Test
  void epochExactGivesEachCopyExactlyItsWrites() {
    PrivacyPolicy.Counters counters = counters(PrivacySettings.epochExact(3, 40_000), 4);
    for (int write = 0; write < 7; write++) {
      assertThat(CHUNKS.subList(0, 10_000).stream().map(counters::copyFor)).containsOnly(write / 3);
    }
    assertThat(counters.haveRoomFor(1)).isFalse();
    assertThat(Stream.generate(CHUNKS::getLast).limit(5).map(counters::copyFor))
        .doesNotHaveDuplicates();
  }

  @Test
  void theLargestTablesOfAShardAreWithinTheStatedLimit() {
    int most = PrivacySettings.MAX_COUNTERS_PER_SHARD;
    assertThat(
            List.of(
                PrivacySettings.estimated(1, most),
                PrivacySettings.epochExact(1, most),
                PrivacySettings.tuned(10, most)))
        .allMatch(it ->
            PrivacyPolicy.of(it, 1).counterBytes() + DummyTags.bytesFor(1)
                < PrivacySettings.MAX_COUNTER_BYTES);
  }

  private static PrivacyPolicy.Counters counters(Privacy privacy, int shards) {
    PrivacyPolicy policy = PrivacyPolicy.of(privacy, shards);
    return policy.countIn(TableBytes.allocate(policy.counterBytes()), new Random(1));
  }
}

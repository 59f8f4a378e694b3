package dev.hapax.chunking;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CutterTest {
  @ParameterizedTest(name = "seed {0}")
  @ValueSource(ints = {1, 2, 3})
  void chunksStayWithinTheirBoundsAndAverageNearNineKibibytes(int seed) {
    byte[] data = randomBytes(seed, 8 << 20);
    List<Integer> lengths =
        cut(seed, data, data.length).stream().map(ByteBuffer::remaining).toList();
    assertThat(lengths.subList(0, lengths.size() - 1))
        .allMatch(length -> length > 4096 && length <= 16_384);
    assertThat(data.length / lengths.size()).isBetween(9000, 10_000);
  }

  @Test
  void dataWithoutACutPointIsCutAtTheMaximum() {
    assertThat(cut(1, new byte[40_000], 999).stream().map(ByteBuffer::remaining))
        .containsExactly(16_384, 16_384, 7232);
  }

  @ParameterizedTest(name = "blocks of {0}")
  @ValueSource(ints = {7, 4096, 16_383, 16_384, 16_385, 100_000})
  void cutsDoNotDependOnBlockSizesAndLoseNothing(int blockSize) {
    byte[] data = randomBytes(4, 300_000);
    List<ByteBuffer> chunks = cut(4, data, blockSize);
    assertThat(chunks).isEqualTo(cut(4, data, data.length));
    ByteBuffer joined = ByteBuffer.allocate(data.length);
    chunks.forEach(joined::put);
    assertThat(joined.array()).isEqualTo(data);
  }

  @Test
  void cutsResynchroniseAfterAnInsert() {
    for (int seed = 0; seed < 20; seed++) {
      byte[] data = randomBytes(seed, 1 << 20);
      int at = new Random(seed).nextInt(data.length / 2);
      byte[] edited =
          ByteBuffer.allocate(data.length + 9)
              .put(data, 0, at)
              .put(new byte[9])
              .put(data, at, data.length - at)
              .array();
      Set<ByteBuffer> fresh = new HashSet<>(cut(seed, edited, 65_536));
      cut(seed, data, 65_536).forEach(fresh::remove);
      assertThat(fresh.size()).as("seed %d", seed).isBetween(1, 12);
    }
  }

  @Test
  void anotherSecretCutsElsewhere() {
    byte[] data = randomBytes(5, 1 << 20);
    assertThat(cut(1, data, 65_536)).doesNotContainAnyElementsOf(cut(2, data, 65_536));
  }

  private static List<ByteBuffer> cut(int secretSeed, byte[] data, int blockSize) {
    var cutter = new Cutter(new FastCdc(randomBytes(-secretSeed - 1, FastCdc.SECRET_BYTES)));
    List<ByteBuffer> chunks = new ArrayList<>();
    for (int at = 0; at < data.length; at += blockSize) {
      int size = Math.min(blockSize, data.length - at);
      cutter.feed(
          ByteBuffer.wrap(data, at, size),
          at + size == data.length,
          (buffer, offset, length) -> chunks.add(ByteBuffer.wrap(buffer, offset, length)));
    }
    return chunks;
  }

  private static byte[] randomBytes(int seed, int length) {
    byte[] bytes = new byte[length];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }
}

package dev.hapax.chunking;

import static dev.hapax.chunking.Pieces.chunker;
import static dev.hapax.chunking.Pieces.concat;
import static dev.hapax.chunking.Pieces.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.chunking.Pieces.Kind;
import dev.hapax.chunking.Pieces.Piece;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CutterTest {
  @ParameterizedTest(name = "seed {0}")
  @ValueSource(ints = {1, 2, 3})
  void chunksStayWithinTheirBoundsAndAverageNear24Kibibytes(int seed) {
    byte[] data = randomBytes(seed, 16 << 20);
    List<Piece> pieces = Pieces.of(new Cutter(chunker(seed), true), data, data.length).all;
    assertThat(pieces.subList(0, pieces.size() - 1))
        .allMatch(it -> it.kind() == Kind.CHUNK && it.length() > 16_384 && it.length() <= 65_536);
    assertThat(data.length / pieces.size()).isBetween(23_000, 26_000);
  }

  @Test
  void dataWithoutACutPointIsCutAtTheMaximum() {
    byte[] data = new byte[140_000];
    Arrays.fill(data, (byte) 1);
    assertThat(Pieces.of(data, 999).chunks().stream().map(ByteBuffer::remaining))
        .containsExactly(65_536, 65_536, 8928);
  }

  @ParameterizedTest(name = "blocks of {0}")
  @ValueSource(ints = {7, 4096, 70_143, 70_144, 70_145, 300_000})
  void cutsDoNotDependOnBlockSizesAndLoseNothing(int blockSize) {
    byte[] data = randomBytes(4, 700_000);
    Pieces pieces = Pieces.of(data, blockSize);
    assertThat(pieces.all).isEqualTo(Pieces.of(data, data.length).all);
    assertThat(pieces.joined()).isEqualTo(data);
  }

  @Test
  void cutsResynchroniseAfterAnInsert() {
    int fresh = 0;
    for (int seed = 0; seed < 20; seed++) {
      byte[] data = randomBytes(seed, 2 << 20);
      int at = new Random(seed).nextInt(data.length / 2);
      byte[] edited =
          concat(Arrays.copyOf(data, at), new byte[9], Arrays.copyOfRange(data, at, data.length));
      Set<ByteBuffer> chunks = new HashSet<>(Pieces.of(edited).chunks());
      Pieces.of(data).chunks().forEach(chunks::remove);
      fresh += chunks.size();
    }
    assertThat(fresh).isBetween(20, 40);
  }

  @Test
  void anotherSecretCutsElsewhere() {
    byte[] data = randomBytes(5, 1 << 20);
    assertThat(Pieces.of(new Cutter(chunker(1), true), data, 65_536).all)
        .doesNotContainAnyElementsOf(Pieces.of(data).all);
  }

  @ParameterizedTest(name = "{1} zeros after {0} bytes")
  @CsvSource({"0, 4096", "1, 4096", "63, 4097", "16383, 4096", "65535, 70144", "90000, 1000000"})
  void aLongRunOfZerosIsInNoChunk(int before, int zeros) {
    byte[] data = concat(withoutZeros(before), new byte[zeros], withoutZeros(5000));
    for (int blockSize : new int[] {1000, 100_000}) {
      Pieces pieces = Pieces.of(data, blockSize);
      assertThat(pieces.of(Kind.ZEROS)).containsExactly(new Piece(Kind.ZEROS, before, zeros));
      assertThat(pieces.joined()).isEqualTo(data);
    }
  }

  @Test
  void aShortRunOfZerosStaysInItsChunk() {
    assertThat(Pieces.of(concat(withoutZeros(10), new byte[4095], withoutZeros(10))).all)
        .containsExactly(new Piece(Kind.CHUNK, 0, 4115));
  }

  @Test
  void framingIsCutLikeTheSameBytesAsAStream() {
    byte[] data = randomBytes(6, 500_000);
    List<ByteBuffer> chunks = new ArrayList<>();
    var framing =
        new FramingCutter(
            chunker(0),
            (buffer, offset, length) ->
                chunks.add(ByteBuffer.wrap(Arrays.copyOfRange(buffer, offset, offset + length))));
    for (int at = 0; at < data.length; at += 500) {
      framing.add(data, at, 500);
    }
    framing.flush();
    assertThat(chunks).isEqualTo(Pieces.of(data).chunks());
  }

  private static byte[] withoutZeros(int length) {
    byte[] bytes = randomBytes(length, length);
    for (int i = 0; i < length; i++) {
      bytes[i] |= 1;
    }
    return bytes;
  }
}

package dev.hapax.chunking;

import static dev.hapax.chunking.Pieces.chunker;
import static dev.hapax.chunking.Pieces.concat;
import static dev.hapax.chunking.Pieces.randomBytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.chunking.Pieces.Kind;
import dev.hapax.chunking.Pieces.Piece;
import dev.hapax.chunking.Tars.Dialect;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TarCuttingTest {
  private static final List<byte[]> FILES = Tars.files(1, 60);

  @ParameterizedTest
  @EnumSource
  void theChunksOfATarAreThoseOfItsFilesAlone(Dialect dialect) {
    byte[] tar = Tars.of(dialect, 1000, FILES);
    Pieces pieces = Pieces.of(tar);
    assertThat(pieces.chunks()).isEqualTo(chunksOf(FILES));
    assertThat(pieces.joined()).isEqualTo(tar);
  }

  @ParameterizedTest
  @EnumSource
  void aPartThatStartsAnywhereFindsTheNextMember(Dialect dialect) {
    byte[] tar = Tars.of(dialect, 1000, FILES);
    List<Piece> whole = Pieces.of(tar).all;
    var random = new Random(2);
    for (int i = 0; i < 40; i++) {
      int from = random.nextInt(tar.length / 2);
      // The first framing from there may be a link's, which the search passes over.
      long synced =
          whole.stream()
              .filter(it -> it.kind() == Kind.FRAMING && it.start() >= from)
              .mapToLong(it -> it.start() + it.length())
              .findFirst()
              .orElseThrow();
      List<Piece> part =
          Pieces.of(Arrays.copyOfRange(tar, from, tar.length)).all.stream()
              .map(it -> new Piece(it.kind(), it.start() + from, it.length()))
              .toList();
      assertThat(part)
          .as("from %d", from)
          .endsWith(whole.stream().filter(it -> it.start() >= synced).toArray(Piece[]::new));
    }
  }

  @Test
  void aTarInsideATarIsCutAtItsOwnMembers() {
    List<byte[]> after = Tars.files(3, 10);
    List<byte[]> outer = new ArrayList<>(List.of(Tars.of(Dialect.GNU, 1, FILES)));
    outer.addAll(after);
    assertThat(Pieces.of(Tars.of(Dialect.PAX, 2, outer)).chunks())
        .containsAll(chunksOf(FILES))
        .containsAll(chunksOf(after));
  }

  @ParameterizedTest
  @EnumSource(names = {"GNU", "PAX"})
  void aMemberOfMoreThanEightGibibytesEndsWhereItsHeaderSays(Dialect dialect) throws IOException {
    int blocks = 8 * 1024 + 1;
    byte[] zeros = new byte[1 << 20];
    byte[] end = randomBytes(4, 300);
    long size = (long) blocks * zeros.length + end.length;
    byte[] headers = Tars.headersFor(dialect, size);
    byte[] rest = concat(end, new byte[212], Tars.of(dialect, 1, FILES));
    var cutter = new Cutter(chunker(0), true);
    var pieces = new Pieces(false);
    cutter.feed(headers, 0, headers.length, false, pieces);
    for (int i = 0; i < blocks; i++) {
      cutter.feed(zeros, 0, zeros.length, false, pieces);
    }
    cutter.feed(rest, 0, rest.length, true, pieces);
    assertThat(pieces.all)
        .startsWith(
            new Piece(Kind.FRAMING, 0, headers.length),
            new Piece(Kind.ZEROS, headers.length, size - end.length),
            new Piece(Kind.CHUNK, headers.length + size - end.length, end.length));
  }

  @Test
  void theMapOfASparseMemberGoesWithItsHeader() {
    byte[] content = randomBytes(5, 5000);
    byte[] plain = Tars.of(Dialect.USTAR, 1, List.of(content));
    plain[156] = 'S';
    plain[482] = 1;
    Tars.mendChecksum(plain, 0);
    byte[] map = randomBytes(6, 1024);
    map[504] = 1;
    map[512 + 504] = 0;
    byte[] sparse =
        concat(Arrays.copyOf(plain, 512), map, Arrays.copyOfRange(plain, 512, plain.length));
    assertThat(Pieces.of(sparse).chunks()).containsExactly(ByteBuffer.wrap(content));
  }

  @Test
  void aHeaderWithAWrongChecksumIsContent() {
    byte[] tar = Tars.of(Dialect.USTAR, 1, List.of(randomBytes(7, 5000)));
    tar[0] ^= 1;
    assertThat(Pieces.of(tar).of(Kind.FRAMING)).isEmpty();
  }

  @Test
  void aCutterThatIsToldSoSeesNoTar() {
    byte[] tar = Tars.of(Dialect.USTAR, 1, FILES);
    assertThat(Pieces.of(new Cutter(chunker(0), false), tar, 65_536).of(Kind.FRAMING)).isEmpty();
  }

  @Test
  void randomDamagedAndCutOffTarsComeBackWhateverTheBlocks() {
    for (int seed = 0; seed < 600; seed++) {
      var random = new Random(seed);
      byte[] tar =
          Tars.of(List.of(Dialect.values()).get(seed % 3), seed, Tars.files(seed, 1 + seed % 12));
      for (int i = random.nextInt(5); i > 0 && tar.length > 0; i--) {
        tar = damaged(tar, random);
      }
      Pieces pieces = Pieces.of(tar, 1 + random.nextInt(random.nextBoolean() ? 3000 : 150_000));
      assertThat(Arrays.mismatch(pieces.joined(), tar)).as("seed %d", seed).isEqualTo(-1);
      assertThat(pieces.all).as("seed %d", seed).isEqualTo(Pieces.of(tar, tar.length + 1).all);
      assertThat(pieces.of(Kind.CHUNK)).allMatch(it -> it.length() <= FastCdc.MAX_BYTES);
    }
  }

  private static byte[] damaged(byte[] tar, Random random) {
    int at = random.nextInt(tar.length);
    byte[] head = Arrays.copyOf(tar, at);
    byte[] tail = Arrays.copyOfRange(tar, at, tar.length);
    return switch (random.nextInt(8)) {
      case 0 -> head;
      case 1 -> tail;
      case 2 -> concat(head, tar);
      case 3 -> concat(head, randomBytes(at, random.nextInt(2000)), tail);
      case 4 -> concat(head, new byte[random.nextInt(10_000)], tail);
      default -> withLyingHeader(tar, random);
    };
  }

  /** Its checksum is right, but its size, its type, its sparse flag or its pax records are not. */
  private static byte[] withLyingHeader(byte[] tar, Random random) {
    int[] headers =
        IntStream.rangeClosed(0, tar.length - 1024).filter(at -> TarHeader.isAt(tar, at)).toArray();
    if (headers.length > 0) {
      int at = headers[random.nextInt(headers.length)];
      switch (random.nextInt(5)) {
        case 0 -> tar[at + 124 + random.nextInt(11)] = (byte) ('0' + random.nextInt(8));
        case 1 -> tar[at + 124] = (byte) 0x80;
        case 2 -> tar[at + 156] = (byte) "0125xgLKS?".charAt(random.nextInt(10));
        case 3 -> {
          tar[at + 156] = 'S';
          tar[at + 482] = 1;
        }
        default -> {
          byte[] record =
              "%d size=%d\n".formatted(random.nextInt(20), random.nextInt(99_999)).getBytes(UTF_8);
          tar[at + 156] = 'x';
          System.arraycopy(record, 0, tar, at + 512, record.length);
        }
      }
      Tars.mendChecksum(tar, at);
    }
    return tar;
  }

  private static List<ByteBuffer> chunksOf(List<byte[]> files) {
    return files.stream()
        .filter(file -> file.length >= 128)
        .flatMap(file -> Pieces.of(file).chunks().stream())
        .toList();
  }
}

package dev.hapax.sdk.backup.create;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.backup.Block;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class BlockIndexTest {
  private static final ByteString PACK = Bytes.wrap(new byte[16]);

  @Test
  void aFullIndexForgetsBlocksButNeverMixesThemUp() {
    var index = new BlockIndex();
    IntStream.range(0, 1_200_000).forEach(i -> index.add(block(i)));
    assertThat(
            IntStream.range(0, 1_200_000)
                .filter(i -> index.find(block(i).getHash(), 1).isEmpty())
                .count())
        .isLessThan(100);

    IntStream.range(1_200_000, 2_500_000).forEach(i -> index.add(block(i)));
    int[] found =
        IntStream.range(0, 2_500_000)
            .filter(i -> index.find(block(i).getHash(), 1).isPresent())
            .toArray();
    assertThat(found.length).isBetween(2_000_000, 1 << 21);
    assertThat(
            IntStream.of(found)
                .allMatch(i -> index.find(block(i).getHash(), 1).orElseThrow().getOffset() == i))
        .isTrue();
  }

  private static Block block(int number) {
    byte[] hash = new byte[32];
    new SplittableRandom(number).nextBytes(hash);
    return Block.newBuilder()
        .setPack(PACK)
        .setOffset(number)
        .setLength(1)
        .setHash(Bytes.wrap(hash))
        .build();
  }
}

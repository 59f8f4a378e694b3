package dev.hapax.sdk.backup.create;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.backup.Block;
import java.util.ArrayDeque;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EarlierBlocksTest {
  private static final int MIB = 1 << 20;
  private static final ByteString NEW = ByteString.copyFromUtf8("new");

  @Test
  void blocksThatAllGrowStayAlignedThroughALargeFile() {
    EarlierBlocks earlier =
        of(IntStream.range(0, 10_000).mapToObj(i -> block("b" + i, MIB)).toList());

    for (int i = 0; i < 10_000; i++) {
      assertThat(describe(earlier.rangesFor((long) i * (MIB + 9000), MIB + 9000, NEW)))
          .containsExactly("b" + i + " 0+" + MIB);
    }
  }

  @Test
  void anUnchangedBlockShowsHowFarTheFileHasMoved() {
    EarlierBlocks earlier = of(List.of(block("a", MIB), block("b", MIB), block("c", MIB)));

    earlier.rangesFor(0, MIB, ByteString.copyFromUtf8("b"));

    assertThat(describe(earlier.rangesFor(MIB, MIB, NEW))).containsExactly("c 0+" + MIB);
    assertThat(earlier.rangesFor(2 * MIB, MIB, NEW)).isEmpty();
  }

  @Test
  void holesAndRepeatedBlocksMoveNothing() {
    Block hole = Block.newBuilder().setLength(5L << 30).build();
    EarlierBlocks earlier =
        of(List.of(hole, block("z", MIB), block("a", MIB), block("b", MIB), block("z", MIB)));

    earlier.rangesFor(5L << 30, MIB, ByteString.copyFromUtf8("z"));

    assertThat(describe(earlier.rangesFor((5L << 30) + MIB, MIB + 500_000, NEW)))
        .containsExactly("a 0+" + MIB, "b 0+500000");
  }

  private static EarlierBlocks of(List<Block> blocks) {
    return new EarlierBlocks(new ArrayDeque<>(blocks)::poll);
  }

  private static Block block(String name, int length) {
    ByteString id = ByteString.copyFromUtf8(name);
    return Block.newBuilder().setPack(id).setHash(id).setLength(length).build();
  }

  private static List<String> describe(List<Block> ranges) {
    return ranges.stream()
        .map(it -> it.getPack().toStringUtf8() + " " + it.getOffset() + "+" + it.getLength())
        .toList();
  }
}

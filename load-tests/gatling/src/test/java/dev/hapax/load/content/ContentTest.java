package dev.hapax.load.content;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ContentTest {
  private static final int SIZE = (5 << 19) + 3;
  private static final int BLOCK = 1024;

  @ParameterizedTest
  @ValueSource(doubles = {0, 0.3, 0.8, 1})
  void eachNightRepeatsTheAskedShareOfAllBefore(double duplicates) throws IOException {
    Set<ByteBuffer> seen = new HashSet<>();
    Content content = new Content(7, SIZE, duplicates, 0);
    assertThat(shareSeen(content, seen)).isZero();
    for (int night = 1; night <= 7; night++) {
      content = content.nextNight();
      assertThat(shareSeen(content, seen)).isCloseTo(duplicates, within(0.005));
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 0.3, 0.8, 1})
  void theAskedShareOfSmallObjectsAreRepeats(double duplicates) {
    SmallContents contents = new SmallContents(7, 100, duplicates);
    long distinct = Stream.generate(contents::next).limit(1000).distinct().count();
    assertThat(1 - distinct / 1000.0).isCloseTo(duplicates, within(0.002));
  }

  @Test
  void aRangeIsThatPartOfTheWhole() throws IOException {
    Content content = new Content(7, SIZE, 0.8, 3);
    byte[] whole = content.open().readAllBytes();
    assertThat(whole).hasSize(SIZE);
    Random random = new Random(1);
    for (int i = 0; i < 30; i++) {
      int from = random.nextInt(SIZE);
      byte[] part = new byte[random.nextInt(SIZE - from + 1)];
      content.fill(from, part, 0, part.length);
      assertThat(Arrays.mismatch(part, 0, part.length, whole, from, from + part.length))
          .isEqualTo(-1);
    }
  }

  private static double shareSeen(Content content, Set<ByteBuffer> seen) throws IOException {
    byte[] bytes = content.open().readAllBytes();
    int blocks = SIZE / BLOCK;
    int known = 0;
    for (int i = 0; i < blocks; i++) {
      known += seen.add(ByteBuffer.wrap(bytes, i * BLOCK, BLOCK)) ? 0 : 1;
    }
    return (double) known / blocks;
  }
}

package dev.hapax.enclave.delta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.chunking.FastCdc;
import dev.hapax.enclave.read.Range;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RewritingTest {
  @Test
  void aTurnTakesAsManyChunksAsFitAThirtySecondOfTheWindow() {
    for (int seed = 0; seed < 300; seed++) {
      var random = new Random(seed);
      List<Delta> deltas = new ArrayList<>();
      long size = 0;
      for (int count = random.nextInt(1, 300); count > 0; count--) {
        int length = random.nextInt(FastCdc.MIN_BYTES, FastCdc.MAX_BYTES + 1);
        var piece = new Piece(size, length, 0, ByteBuffer.allocate(0));
        deltas.add(new Delta(piece, List.of(new Delta.Literal(0, length))));
        size += length;
      }

      List<Delta> kept = Rewriting.keep(deltas, new Range(0, size), size);

      long region = Math.ceilDiv(size, 32);
      long rewritten = size - kept.stream().mapToLong(it -> it.piece().length()).sum();
      assertThat(rewritten).as("seed %d", seed).isBetween(region - FastCdc.MAX_BYTES, region);
    }
  }
}

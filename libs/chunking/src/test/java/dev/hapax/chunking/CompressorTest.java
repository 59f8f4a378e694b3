package dev.hapax.chunking;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import java.util.Base64;
import java.util.Collections;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CompressorTest {
  private static final int BYTES = 250_000;

  @Test
  void noiseIsNotCompressed() {
    assertThat(IntStream.range(0, 100).filter(seed -> isSkipped(randomBytes(seed, BYTES))))
        .hasSizeGreaterThan(95);
  }

  @Test
  void noiseThatRepeatsIs() {
    assertThat(isSkipped(ByteString.copyFrom(Collections.nCopies(5, randomBytes(1, BYTES / 5)))))
        .isFalse();
  }

  @Test
  void textWithoutRepeatsIs() {
    byte[] base64 = Base64.getEncoder().encode(randomBytes(2, BYTES).toByteArray());
    assertThat(isSkipped(Bytes.wrap(base64))).isFalse();
  }

  private static boolean isSkipped(ByteString data) {
    try (Compressor zstd = Compressor.borrow()) {
      return zstd.isIncompressible(data.toByteArray(), 0, data.size());
    }
  }

  private static ByteString randomBytes(int seed, int length) {
    return ByteString.copyFrom(Pieces.randomBytes(seed, length));
  }
}

package dev.hapax.bench.loops;

import dev.hapax.bench.data.MemberTar;
import dev.hapax.bench.data.Text;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.SplittableRandom;

/** The kinds of input. */
public enum Content {
  TEXT,
  RANDOM,
  ZEROS,
  SMALL_MEMBERS;

  byte[] generate(int length) throws IOException {
    var out = new ByteArrayOutputStream();
    switch (this) {
      case TEXT -> Text.write(1, length, out);
      case RANDOM -> {
        byte[] bytes = new byte[length];
        new SplittableRandom(1).nextBytes(bytes);
        out.write(bytes);
      }
      case ZEROS -> out.write(new byte[length]);
      case SMALL_MEMBERS -> MemberTar.write(1, length / MemberTar.ENTRY_BYTES, out);
    }
    return Arrays.copyOf(out.toByteArray(), length);
  }
}

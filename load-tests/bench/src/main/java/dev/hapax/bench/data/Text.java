package dev.hapax.bench.data;

import java.io.IOException;
import java.io.OutputStream;
import java.util.SplittableRandom;

/** Words in a seeded order: they compress about as prose does, and no chunk of them repeats. */
public final class Text {
  private static final int VOCABULARY_BITS = 12;
  private static final int MAX_WORD_BYTES = 12;
  private static final int BLOCK_BYTES = 1 << 16;
  private static final byte[][] WORDS = vocabulary();

  private Text() {}

  public static void write(long seed, long bytes, OutputStream out) throws IOException {
    var random = new SplittableRandom(seed);
    byte[] block = new byte[BLOCK_BYTES + MAX_WORD_BYTES];
    for (long left = bytes; left > 0; left -= BLOCK_BYTES) {
      for (int filled = 0; filled < BLOCK_BYTES; ) {
        // Each doubling of the rank is equally likely, which is close to Zipf's law.
        byte[] word = WORDS[random.nextInt(2 << random.nextInt(VOCABULARY_BITS))];
        System.arraycopy(word, 0, block, filled, word.length);
        filled += word.length;
      }
      out.write(block, 0, (int) Math.min(left, BLOCK_BYTES));
    }
  }

  private static byte[][] vocabulary() {
    var random = new SplittableRandom(0);
    byte[][] words = new byte[1 << VOCABULARY_BITS][];
    for (int rank = 0; rank < words.length; rank++) {
      byte[] word = new byte[random.nextInt(3, MAX_WORD_BYTES + 1)];
      for (int i = 0; i < word.length; i++) {
        word[i] = (byte) random.nextInt('a', 'z' + 1);
      }
      word[word.length - 1] = (byte) (rank % 10 == 9 ? '\n' : ' ');
      words[rank] = word;
    }
    return words;
  }
}

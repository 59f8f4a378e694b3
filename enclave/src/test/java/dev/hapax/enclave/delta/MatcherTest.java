package dev.hapax.enclave.delta;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.rig.Samples;
import java.nio.ByteBuffer;
import java.util.Random;
import org.junit.jupiter.api.Test;

class MatcherTest {
  @Test
  void matchesAreTrueInOrderAndCoverNearlyAllThatIsUnchanged() {
    for (int seed = 0; seed < 200; seed++) {
      var random = new Random(seed);
      ByteString base = Samples.randomBytes(seed, random.nextInt(5000, 100_000));
      int edits = random.nextInt(20);
      ByteString chunk = Samples.edited(base.substring(random.nextInt(2000)), seed, edits);

      assertThat(chunk.size() - matchedBytes(base, chunk)).isLessThanOrEqualTo(140 * edits);
    }
  }

  /** Few letters and a short period give many false and overlapping candidates. */
  @Test
  void matchesAreTrueInRepetitiveDataAndAtTheEdges() {
    for (int seed = 0; seed < 500; seed++) {
      var random = new Random(seed);
      ByteString base = repetitive(random);

      assertThat(matchedBytes(base, repetitive(random))).isNotNegative();
      assertThat(matchedBytes(base, base)).isGreaterThan(base.size() * 3 / 4 - 96);
    }
  }

  private static ByteString repetitive(Random random) {
    byte[] bytes = new byte[random.nextInt(random.nextBoolean() ? 100 : 3000)];
    for (int at = 0; at < bytes.length; at++) {
      bytes[at] = (byte) (random.nextInt(200) == 0 ? 7 : at % 3);
    }
    return ByteString.copyFrom(bytes);
  }

  private static int matchedBytes(ByteString base, ByteString chunk) {
    // A chunk lies in the middle of a larger array.
    byte[] slab = base.concat(chunk).concat(base).toByteArray();
    ByteBuffer bytes = ByteBuffer.wrap(slab).slice(base.size(), chunk.size());
    int end = 0;
    int matched = 0;
    for (Matcher.Match match : new Matcher(base.toByteArray()).match(bytes)) {
      assertThat(match.at()).isGreaterThanOrEqualTo(end);
      end = match.at() + match.length();
      assertThat(chunk.substring(match.at(), end))
          .isEqualTo(base.substring(match.from(), match.from() + match.length()));
      matched += match.length();
    }
    return matched;
  }
}

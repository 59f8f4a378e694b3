package dev.hapax.enclave.rig;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.PrivacySettings;
import dev.hapax.protocol.keys.Privacy;
import java.util.List;
import java.util.Random;

/** Test inputs. */
public final class Samples {
  private Samples() {}

  public static ByteString randomBytes(long seed, int length) {
    byte[] bytes = new byte[length];
    new Random(seed).nextBytes(bytes);
    return Bytes.wrap(bytes);
  }

  public static ByteString flip(ByteString bytes, int at) {
    byte[] changed = bytes.toByteArray();
    changed[at] ^= 1;
    return Bytes.wrap(changed);
  }

  /** Replaces that many ranges of up to 40 bytes by others of a different length. */
  public static ByteString edited(ByteString bytes, long seed, int edits) {
    var random = new Random(seed);
    ByteString.Output out = ByteString.newOutput();
    int from = 0;
    for (int at : random.ints(edits, 0, bytes.size() - 40).sorted().toArray()) {
      if (at >= from) {
        out.write(bytes.substring(from, at).toByteArray(), 0, at - from);
        int length = random.nextInt(1, 40);
        out.write(randomBytes(random.nextLong(), length).toByteArray(), 0, length);
        from = at + random.nextInt(40);
      }
    }
    return Bytes.detach(out.toByteString().concat(bytes.substring(from)));
  }

  /** A box flipped, cut, extended, and with its halves swapped behind the header. */
  public static List<ByteString> damaged(ByteString bytes) {
    int half = bytes.size() / 2;
    int last = bytes.size() - 1;
    ByteString swapped =
        bytes.substring(0, 4).concat(bytes.substring(half)).concat(bytes.substring(4, half));
    return List.of(
        flip(bytes, 0),
        flip(bytes, 3),
        flip(bytes, half),
        flip(bytes, last),
        bytes.substring(0, last),
        bytes.substring(0, 1),
        bytes.concat(Bytes.of(0)),
        swapped);
  }

  public static Privacy exact() {
    return PrivacySettings.exact();
  }

  public static Privacy epochs(long chunks, long seconds) {
    return PrivacySettings.epoch(chunks, seconds);
  }
}

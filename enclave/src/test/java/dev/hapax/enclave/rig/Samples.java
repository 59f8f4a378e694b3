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

package dev.hapax.mount.format;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;

/**
 * The key that encrypts metadata. Its id is stored in the clear, to tell a wrong key from damage.
 */
public record OuterKey(ByteString id, Key boxes) {
  public static final int ID_BYTES = 8;

  public static OuterKey of(Key secret) {
    return new OuterKey(
        Bytes.wrap(secret.expand(ID_BYTES, "mount outer key id")),
        secret.derive("mount outer key"));
  }
}

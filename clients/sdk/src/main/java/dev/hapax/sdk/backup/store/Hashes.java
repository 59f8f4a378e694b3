package dev.hapax.sdk.backup.store;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import java.security.MessageDigest;

/** The hashes that name blocks. */
public final class Hashes {
  private static final ThreadLocal<MessageDigest> DIGEST =
      ThreadLocal.withInitial(Bytes::newSha256);

  private Hashes() {}

  public static ByteString of(byte[] bytes, int offset, int length) {
    MessageDigest digest = DIGEST.get();
    digest.update(bytes, offset, length);
    return Bytes.wrap(digest.digest());
  }
}

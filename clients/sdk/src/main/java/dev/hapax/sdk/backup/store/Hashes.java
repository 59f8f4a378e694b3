package dev.hapax.sdk.backup.store;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.hapax.protocol.Bytes;

/** The hashes that name blocks. */
public final class Hashes {
  private Hashes() {}

  public static ByteString of(byte[] bytes, int offset, int length) {
    return Bytes.sha256(UnsafeByteOperations.unsafeWrap(bytes, offset, length));
  }
}

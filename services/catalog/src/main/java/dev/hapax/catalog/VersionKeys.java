package dev.hapax.catalog;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;

/**
 * A version's key within its bucket: the object's key with each byte raised by one, a zero, and the
 * sequence inverted. So keys keep their order even if they hold a zero, and the newest comes first.
 */
final class VersionKeys {
  private static final int SUFFIX_BYTES = 1 + Long.BYTES;

  private VersionKeys() {}

  /** Returns the bytes that start the version keys of all objects with this prefix. */
  static ByteString ofPrefix(String prefix) {
    // UTF-8 has no byte above 0xf4.
    return shifted(CatalogTables.text(prefix), 1);
  }

  static ByteString ofKey(String key) {
    return Bytes.successor(ofPrefix(key));
  }

  static ByteString of(String key, long sequence) {
    return ofKey(key).concat(Bytes.of(~sequence));
  }

  static String keyIn(ByteString versionKey) {
    return shifted(versionKey.substring(0, versionKey.size() - SUFFIX_BYTES), -1).toStringUtf8();
  }

  private static ByteString shifted(ByteString text, int by) {
    byte[] bytes = text.toByteArray();
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) (bytes[i] + by);
    }
    return Bytes.wrap(bytes);
  }
}

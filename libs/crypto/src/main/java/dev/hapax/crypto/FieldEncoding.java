package dev.hapax.crypto;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;

/** Joins fields so that no two lists give the same bytes. */
final class FieldEncoding {
  private FieldEncoding() {}

  /** Each field follows its length as four big-endian bytes. */
  static byte[] encode(ByteString first, ByteString... rest) {
    int size = Integer.BYTES + first.size();
    for (ByteString field : rest) {
      size += Integer.BYTES + field.size();
    }
    ByteBuffer joined = ByteBuffer.allocate(size);
    first.copyTo(joined.putInt(first.size()));
    for (ByteString field : rest) {
      field.copyTo(joined.putInt(field.size()));
    }
    return joined.array();
  }
}

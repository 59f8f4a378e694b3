package dev.hapax.simulation;

import com.google.protobuf.ByteString;
import java.util.List;

/** An object's bytes, in the parts that were uploaded. Each part was cut into chunks on its own. */
record Content(List<ByteString> parts) {
  static Content of(ByteString bytes) {
    return new Content(List.of(bytes));
  }

  ByteString bytes() {
    return ByteString.copyFrom(parts);
  }

  long size() {
    return parts.stream().mapToLong(ByteString::size).sum();
  }
}

package dev.hapax.messaging.internals;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Spares RocksDB and the changelog the few records that every command reads and rewrites, such as
 * totals. Writes wait here until the command ends, and only the last write to each key reaches the
 * store.
 */
final class CommandCache {
  private static final int MAX_READS = 256;
  private static final int MAX_VALUE_BYTES = 1024;

  /** The writes are kept in their order. An empty value stands for a deletion. */
  private final Map<ByteString, Optional<ByteString>> unwritten = new LinkedHashMap<>();

  private final LinkedHashMap<ByteString, Optional<ByteString>> read =
      new LinkedHashMap<>(2 * MAX_READS, 0.75f, true);

  Optional<ByteString> get(ByteString key, Function<ByteString, Optional<ByteString>> store) {
    Optional<ByteString> value = unwritten.get(key);
    if (value == null) {
      value = read.get(key);
    }
    if (value == null) {
      value = store.apply(key);
      remember(Bytes.detach(key), value);
    }
    return value;
  }

  void put(ByteString key, Optional<ByteString> value) {
    unwritten.remove(key);
    unwritten.put(key, value);
  }

  void flush(BiConsumer<ByteString, Optional<ByteString>> store) {
    unwritten.forEach((key, value) -> {
      store.accept(key, value);
      if (read.remove(key) != null) {
        remember(Bytes.detach(key), value.map(Bytes::detach));
      }
    });
    unwritten.clear();
  }

  private void remember(ByteString key, Optional<ByteString> value) {
    if (value.map(ByteString::size).orElse(0) <= MAX_VALUE_BYTES) {
      read.put(key, value);
      if (read.size() > MAX_READS) {
        read.pollFirstEntry();
      }
    }
  }
}

package dev.hapax.messaging.state;

import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** What a command changes. Its changes commit together or not at all. */
public interface State extends StateView {
  void put(ByteString key, ByteString value);

  void delete(ByteString key);

  /**
   * Reads several short keys for a fraction of the cost of single gets. A missing value comes back
   * empty.
   */
  default List<ByteString> getAll(List<ByteString> keys) {
    return keys.stream()
        .map(key -> Objects.requireNonNullElse(get(key), ByteString.EMPTY))
        .toList();
  }

  /** Deletes up to the limit of keys from a range, and returns them. */
  default List<ByteString> deleteRange(ByteString from, ByteString to, int limit) {
    List<ByteString> keys = new ArrayList<>();
    scan(from, to, (key, _) -> keys.add(key) && keys.size() < limit);
    keys.forEach(this::delete);
    return keys;
  }
}

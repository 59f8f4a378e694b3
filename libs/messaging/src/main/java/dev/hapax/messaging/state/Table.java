package dev.hapax.messaging.state;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;

/** The records of one kind in a partition: the keys that start with one letter. */
public record Table<T extends MessageLite>(char letter, Format format, Parser<T> parser) {
  public Optional<T> find(StateView state, ByteString key) {
    return Optional.ofNullable(state.get(keyOf(key))).map(value -> format.decode(value, parser));
  }

  public void put(State state, ByteString key, T value) {
    state.put(keyOf(key), Bytes.wrap(format.encode(value)));
  }

  public void delete(State state, ByteString key) {
    state.delete(keyOf(key));
  }

  /** Visits, in order from a key on, the records whose keys start with the prefix. */
  public void scan(
      StateView state, ByteString prefix, ByteString from, BiPredicate<ByteString, T> visitor) {
    state.scan(
        keyOf(from),
        prefixEnd(keyOf(prefix)),
        (key, value) -> visitor.test(key.substring(1), format.decode(value, parser)));
  }

  /** Returns the first records from a key on, in order. */
  public Map<ByteString, T> page(StateView state, ByteString prefix, ByteString from, int limit) {
    Map<ByteString, T> page = new LinkedHashMap<>();
    scan(state, prefix, from, (key, value) -> page.put(key, value) == null && page.size() < limit);
    return page;
  }

  /**
   * Returns the first key after all that start with the prefix, which must have a byte below 0xff.
   */
  public static ByteString prefixEnd(ByteString prefix) {
    int last = prefix.size() - 1;
    while (prefix.byteAt(last) == (byte) 0xff) {
      last--;
    }
    byte[] bound = prefix.substring(0, last + 1).toByteArray();
    bound[last]++;
    return Bytes.wrap(bound);
  }

  /** Returns the key under which the state holds the record. */
  public ByteString keyOf(ByteString key) {
    return ByteString.copyFrom(new byte[] {(byte) letter}).concat(key);
  }
}

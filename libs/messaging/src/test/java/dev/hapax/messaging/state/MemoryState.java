package dev.hapax.messaging.state;

import com.google.protobuf.ByteString;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The state of a partition, in a map. */
public final class MemoryState implements State {
  public final NavigableMap<ByteString, ByteString> entries =
      new TreeMap<>(ByteString.unsignedLexicographicalComparator());

  @Override
  public @Nullable ByteString get(ByteString key) {
    return entries.get(key);
  }

  @Override
  public void scan(ByteString from, ByteString to, Visitor visitor) {
    for (Map.Entry<ByteString, ByteString> entry : entries.tailMap(from).entrySet()) {
      if (entries.comparator().compare(entry.getKey(), to) >= 0
          || !visitor.visit(entry.getKey(), entry.getValue())) {
        return;
      }
    }
  }

  @Override
  public void put(ByteString key, ByteString value) {
    entries.put(key, value);
  }

  @Override
  public void delete(ByteString key) {
    entries.remove(key);
  }

  public long countKeys(char letter) {
    return entries.keySet().stream().filter(key -> key.byteAt(0) == letter).count();
  }
}

package dev.hapax.s3.wire;

import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Named texts that describe a request: its headers, or the fields of its form. */
public interface Fields {
  /** Returns the names in lower case. */
  Set<String> names();

  /** Returns a field's value. The name must be in lower case. */
  Optional<String> get(String name);

  default boolean has(String name) {
    return names().contains(name);
  }

  default boolean isTrue(String name) {
    return get(name).filter("true"::equalsIgnoreCase).isPresent();
  }

  static Fields of(Map<String, String> fields) {
    return new Fields() {
      @Override
      public Set<String> names() {
        return fields.keySet();
      }

      @Override
      public Optional<String> get(String name) {
        return Optional.ofNullable(fields.get(name));
      }
    };
  }
}

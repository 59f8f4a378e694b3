package dev.hapax.api.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;
import java.lang.reflect.Constructor;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns parsed JSON into records, and coerces no value. A strict binder also refuses unknown
 * fields, and values outside the limits of their {@link Field}.
 */
record Binder(boolean isStrict) {
  private static final int LAST_YEAR = 9999;

  /** The prefix is the object's path in the document, for messages. */
  <T> T object(Class<T> type, Map<?, ?> fields, String prefix) {
    if (isStrict) {
      List<String> known = Json.namesOf(type);
      for (Object name : fields.keySet()) {
        Refusal.require(
            known.contains(name), "unknown field " + name + "; known here are " + known);
      }
    }
    return construct(type, fields, prefix);
  }

  private <T> T construct(Class<T> type, Map<?, ?> fields, String prefix) {
    List<Component> components = Component.of(type);
    try {
      Constructor<T> constructor =
          type.getDeclaredConstructor(
              components.stream().map(it -> classOf(it.type())).toArray(Class<?>[]::new));
      constructor.setAccessible(true);
      return constructor.newInstance(
          components.stream().map(it -> field(it, fields, prefix)).toArray());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(type.getName(), e);
    }
  }

  private @Nullable Object field(Component component, Map<?, ?> fields, String prefix) {
    Field field = component.field();
    Type type = component.type();
    String path = prefix + component.name();
    Object json = fields.get(component.name());
    if (field.inline()) {
      return construct(classOf(type), fields, prefix);
    } else if (json != null) {
      return value(type, json, field, path);
    } else if (!field.orElse().isEmpty()) {
      return value(type, Json.defaultOf(field, type), field, path);
    } else if (component.isNullable()) {
      return null;
    } else if (classOf(type) != Optional.class) {
      throw Refusal.invalid(path + " is missing; it must be " + expected(classOf(type), field));
    }
    Type inner = elementOf(type);
    boolean nullCounts = field.refusesNull() || classOf(inner) == Optional.class;
    return nullCounts && fields.containsKey(component.name())
        ? Optional.of(value(inner, null, field, path))
        : Optional.empty();
  }

  private Object value(Type type, @Nullable Object json, Field field, String path) {
    Class<?> target = classOf(type);
    if (target == Optional.class) {
      return Optional.ofNullable(json).map(it -> value(elementOf(type), it, field, path));
    }
    Object value = null;
    if (json instanceof Map<?, ?> fields && target.isRecord()) {
      value = object(target, fields, path + ".");
    } else if (json instanceof Map<?, ?> fields && target == Map.class) {
      Map<Object, Object> entries = new LinkedHashMap<>();
      fields.forEach(
          (key, it) -> entries.put(key, value(elementOf(type), it, field, path + " value")));
      value = entries;
    } else if (json instanceof List<?> items && target == List.class && fits(items.size(), field)) {
      Field ofItems = field.oneOf().isEmpty() ? Component.NO_LIMITS : field;
      value =
          IntStream.range(0, items.size())
              .mapToObj(i -> value(elementOf(type), items.get(i), ofItems, path + "[" + i + "]"))
              .toList();
    } else if (target == Object.class) {
      value = json;
    } else if (json instanceof String text) {
      value = text(target, text, field);
    } else if (json instanceof Number number) {
      value = number(target, number, field);
    } else if (json instanceof Boolean && (target == boolean.class || target == Boolean.class)) {
      value = json;
    }
    if (value == null) {
      throw Refusal.invalid(path + " must be " + expected(target, field));
    }
    return value;
  }

  private @Nullable Object text(Class<?> target, String text, Field field) {
    try {
      if (target == Instant.class) {
        OffsetDateTime time = OffsetDateTime.parse(text.strip());
        return fitsYear(time.getYear()) ? time.toInstant() : null;
      } else if (target == LocalDate.class) {
        LocalDate date = LocalDate.parse(text.strip());
        return fitsYear(date.getYear()) ? date : null;
      } else if (target == ByteString.class) {
        boolean fits = text.length() == 2 * field.bytes() || (text.isEmpty() && !isStrict);
        return fits ? ByteString.copyFrom(HexFormat.of().parseHex(text)) : null;
      }
    } catch (DateTimeException | IllegalArgumentException malformed) {
      return null;
    }
    boolean listed = field.oneOf().isEmpty() || List.of(field.oneOf().split(" ")).contains(text);
    // An escape can make half of a surrogate pair, which would be stored as a question mark.
    boolean valid = !isStrict || (listed && UTF_8.newEncoder().canEncode(text));
    return target == String.class && valid && fits(text.length(), field) ? text : null;
  }

  private @Nullable Object number(Class<?> target, Number number, Field field) {
    if (target == double.class || target == Double.class) {
      double decimal = number.doubleValue();
      return !isStrict || (decimal >= field.min() && decimal <= field.max()) ? decimal : null;
    } else if (!(number instanceof Long whole) || !fits(whole, field)) {
      return null;
    } else if (target == int.class || target == Integer.class) {
      return whole == whole.intValue() ? whole.intValue() : null;
    }
    return target == long.class || target == Long.class ? number : null;
  }

  private boolean fits(long measure, Field field) {
    return !isStrict || (measure >= field.min() && measure <= field.max());
  }

  private boolean fitsYear(int year) {
    return !isStrict || (year >= 0 && year <= LAST_YEAR);
  }

  private static String expected(Class<?> target, Field field) {
    String range = " from " + field.min() + " to ";
    String length =
        (field.min() > 0 ? " that is not empty" : "")
            + (field.max() < Long.MAX_VALUE ? ", of a length up to " + field.max() : "");
    return switch (target.getSimpleName()) {
      case "boolean", "Boolean" -> "true or false";
      case "int", "Integer" -> "a whole number" + range + Math.min(field.max(), Integer.MAX_VALUE);
      case "long", "Long" -> "a whole number" + range + field.max();
      case "double", "Double" -> "a number" + range + field.max();
      case "ByteString" -> 2 * field.bytes() + " hex digits";
      case "Instant" -> "a time in ISO 8601, such as 2030-01-31T00:00:00Z";
      case "LocalDate" -> "a date, such as 2030-01-31";
      case "String" ->
          field.oneOf().isEmpty() ? "a string" + length : field.oneOf().replace(" ", " or ");
      case "List" -> "a list" + length;
      default -> "an object";
    };
  }

  private static Class<?> classOf(Type type) {
    return (Class<?>) (type instanceof ParameterizedType generic ? generic.getRawType() : type);
  }

  /** Returns the type of what an optional, a list or a map holds. */
  private static Type elementOf(Type type) {
    return List.of(((ParameterizedType) type).getActualTypeArguments()).getLast();
  }
}

package dev.hapax.api.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.io.StringWriter;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;

/**
 * Reads and writes records as JSON. It uses only Jackson's parser and generator, because loading
 * Jackson's data binding would slow every start of the command line.
 *
 * <p>An empty {@code Optional} component is left out, and a {@code @Nullable} one is written as
 * null. An {@code Optional<Optional<T>>} tells a field that is left out from one that is null.
 */
public final class Json {
  private static final JsonFactory FACTORY =
      JsonFactory.builder().enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION).build();

  private Json() {}

  /** Reads a client's body strictly. An empty body counts as an empty object. */
  public static <T> T readRequest(byte[] body, Class<T> type) {
    return new Binder(true).object(type, parseObject(body, true), "");
  }

  /** Reads leniently, since a newer writer may have more fields and wider limits. */
  public static <T> T read(byte[] bytes, Class<T> type) {
    try {
      Map<?, ?> fields = parseObject(bytes, false);
      return type.isRecord() ? new Binder(false).object(type, fields, "") : type.cast(fields);
    } catch (Refusal malformed) {
      throw unexpected();
    }
  }

  /** Reads an object as maps, lists, strings, longs, doubles and booleans, and drops its nulls. */
  @SuppressWarnings("unchecked")
  public static Map<String, Object> readFields(byte[] bytes) {
    return read(bytes, Map.class);
  }

  /** Writes records, maps, collections and plain values. Any other value is written as its text. */
  public static String write(Object value) {
    var text = new StringWriter();
    try (JsonGenerator generator = FACTORY.createGenerator(ObjectWriteContext.empty(), text)) {
      write(generator, value);
    }
    return text.toString();
  }

  /** Returns the fields that the record has in JSON, in their order. */
  public static Map<String, @Nullable Object> fieldsOf(Record record) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (Component component : Component.of(record.getClass())) {
      Object value = component.valueIn(record);
      if (value instanceof Record inner && component.field().inline()) {
        fields.putAll(fieldsOf(inner));
      } else if (value instanceof Optional<?> optional) {
        optional.ifPresent(it -> fields.put(component.name(), it));
      } else {
        fields.put(component.name(), value);
      }
    }
    return fields;
  }

  /** Returns the names of the fields that a record of this type may have in JSON. */
  public static List<String> namesOf(Class<?> type) {
    return Component.of(type).stream()
        .map(it -> it.field().inline() ? namesOf((Class<?>) it.type()) : List.of(it.name()))
        .flatMap(List::stream)
        .toList();
  }

  /** Returns the constant whose name, in lower case and with dashes, is this text. */
  public static <E extends Enum<E>> E constant(Class<E> type, String text) {
    return Stream.of(type.getEnumConstants())
        .filter(it -> Enums.dashed(it).equals(text))
        .findFirst()
        .orElseThrow(() ->
            new Refusal(Reason.UNKNOWN_VERSION, "this client does not know the value " + text));
  }

  public static Refusal unexpected() {
    return new Refusal(
        Reason.INTERNAL, "the answer is not one that a Hapax server gives; check HAPAX_URL");
  }

  static @Nullable Object defaultOf(Field field, Type type) {
    return type == String.class ? field.orElse() : parse(field.orElse().getBytes(UTF_8), true);
  }

  private static Map<?, ?> parseObject(byte[] bytes, boolean keepsNulls) {
    if (parse(bytes, keepsNulls) instanceof Map<?, ?> fields) {
      return fields;
    }
    throw Refusal.invalid("the body must be a JSON object");
  }

  private static @Nullable Object parse(byte[] bytes, boolean keepsNulls) {
    try (JsonParser parser = FACTORY.createParser(ObjectReadContext.empty(), bytes)) {
      Object value = parser.nextToken() == null ? Map.of() : parse(parser, keepsNulls);
      Refusal.require(parser.nextToken() == null, "the body is not valid JSON: more follows it");
      return value;
    } catch (JacksonException e) {
      throw Refusal.invalid("the body is not valid JSON: " + e.getOriginalMessage());
    }
  }

  private static @Nullable Object parse(JsonParser parser, boolean keepsNulls) {
    return switch (parser.currentToken()) {
      case START_OBJECT -> {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        for (String name = parser.nextName(); name != null; name = parser.nextName()) {
          if (parser.nextToken() != JsonToken.VALUE_NULL || keepsNulls) {
            fields.put(name, parse(parser, keepsNulls));
          }
        }
        yield fields;
      }
      case START_ARRAY -> {
        List<@Nullable Object> items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          items.add(parse(parser, keepsNulls));
        }
        yield items;
      }
      case VALUE_NUMBER_INT ->
          parser.getNumberValue() instanceof Integer small
              ? small.longValue()
              : parser.getNumberValue();
      case VALUE_NUMBER_FLOAT -> parser.getDoubleValue();
      case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
      case VALUE_NULL -> null;
      default -> parser.getString();
    };
  }

  private static void write(JsonGenerator generator, @Nullable Object value) {
    switch (value) {
      case null -> generator.writeNull();
      case Optional<?> optional -> write(generator, optional.orElse(null));
      case Record record -> write(generator, fieldsOf(record));
      case Map<?, ?> fields -> {
        generator.writeStartObject();
        fields.forEach((name, field) -> write(generator.writeName(String.valueOf(name)), field));
        generator.writeEndObject();
      }
      case Collection<?> items -> {
        generator.writeStartArray();
        items.forEach(item -> write(generator, item));
        generator.writeEndArray();
      }
      case Number number -> generator.writeNumber(number.toString());
      case Boolean flag -> generator.writeBoolean(flag);
      case ByteString bytes -> generator.writeString(Bytes.hex(bytes));
      default -> generator.writeString(value.toString());
    }
  }
}

package dev.hapax.sdk.transport;

import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.io.StringWriter;
import java.time.Instant;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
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
import tools.jackson.core.json.JsonFactory;

/**
 * A JSON value as maps, lists, strings, longs and booleans. Data binding would slow every start.
 */
public record Json(Object value) {
  private static final JsonFactory FACTORY = new JsonFactory();

  public static Json parse(byte[] bytes) {
    try (JsonParser parser = FACTORY.createParser(ObjectReadContext.empty(), bytes)) {
      return new Json(parser.nextToken() == null ? Map.of() : read(parser));
    } catch (JacksonException e) {
      throw unexpected();
    }
  }

  public static String write(Object value) {
    var text = new StringWriter();
    try (JsonGenerator generator = FACTORY.createGenerator(ObjectWriteContext.empty(), text)) {
      write(generator, value);
    }
    return text.toString();
  }

  /** A field that is null is left out. */
  @SuppressWarnings("unchecked")
  public Map<String, Object> fields() {
    return (Map<String, Object>) as(Map.class);
  }

  public Optional<Json> optional(String field) {
    return Optional.ofNullable(fields().get(field)).map(Json::new);
  }

  public Json get(String field) {
    return optional(field).orElseThrow(Json::unexpected);
  }

  public List<Json> list(String field) {
    List<?> items = get(field).as(List.class);
    return items.stream().map(Json::new).toList();
  }

  public String text() {
    return as(String.class);
  }

  public long number() {
    return as(Long.class);
  }

  public boolean isTrue() {
    return as(Boolean.class);
  }

  public Instant instant() {
    try {
      return Instant.parse(text());
    } catch (DateTimeParseException e) {
      throw unexpected();
    }
  }

  public LocalDate date() {
    try {
      return LocalDate.parse(text());
    } catch (DateTimeParseException e) {
      throw unexpected();
    }
  }

  public int smallNumber() {
    if (number() != (int) number()) {
      throw unexpected();
    }
    return (int) number();
  }

  /** The constant whose name, in lower case and with dashes, is this text. */
  public <E extends Enum<E>> E constant(Class<E> type) {
    return Stream.of(type.getEnumConstants())
        .filter(it -> Enums.dashed(it).equals(text()))
        .findFirst()
        .orElseThrow(() ->
            new Refusal(Reason.UNKNOWN_VERSION, "this client does not know the value " + text()));
  }

  static Refusal unexpected() {
    return new Refusal(
        Reason.INTERNAL, "the answer is not one that a Hapax server gives; check HAPAX_URL");
  }

  private <T> T as(Class<T> type) {
    if (!type.isInstance(value)) {
      throw unexpected();
    }
    return type.cast(value);
  }

  private static Object read(JsonParser parser) {
    return switch (parser.currentToken()) {
      case START_OBJECT -> {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (String name = parser.nextName(); name != null; name = parser.nextName()) {
          if (parser.nextToken() != JsonToken.VALUE_NULL) {
            fields.put(name, read(parser));
          }
        }
        yield fields;
      }
      case START_ARRAY -> {
        List<Object> items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          items.add(read(parser));
        }
        yield items;
      }
      case VALUE_NUMBER_INT -> parser.getLongValue();
      case VALUE_NUMBER_FLOAT -> parser.getDoubleValue();
      case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
      default -> parser.getString();
    };
  }

  private static void write(JsonGenerator generator, @Nullable Object value) {
    switch (value) {
      case null -> generator.writeNull();
      case Optional<?> maybe -> write(generator, maybe.orElse(null));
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
      default -> generator.writeString(value.toString());
    }
  }
}

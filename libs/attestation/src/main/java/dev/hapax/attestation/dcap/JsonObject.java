package dev.hapax.attestation.dcap;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;

/** Typed access to the fields of one of Intel's JSON documents. Unknown fields are ignored. */
final class JsonObject {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .streamReadConstraints(
              StreamReadConstraints.builder().maxNestingDepth(12).maxNumberLength(20).build())
          .build();

  private final String document;
  private final Map<String, Object> fields = new HashMap<>();

  private JsonObject(String document) {
    this.document = document;
  }

  static JsonObject parse(ByteString bytes, String document) {
    return InputChecks.parse(
        document,
        () -> {
          try (JsonParser parser =
              JSON.createParser(ObjectReadContext.empty(), bytes.toByteArray())) {
            Refusal.require(
                parser.nextToken() == JsonToken.START_OBJECT, document + " is not a JSON object");
            JsonObject object = readObject(parser, document);
            Refusal.require(parser.nextToken() == null, document + " has trailing bytes");
            return object;
          }
        });
  }

  private static JsonObject readObject(JsonParser parser, String document) {
    JsonObject object = new JsonObject(document);
    for (String name = parser.nextName(); name != null; name = parser.nextName()) {
      parser.nextToken();
      object.fields.put(name, readValue(parser, document));
    }
    return object;
  }

  private static Object readValue(JsonParser parser, String document) {
    return switch (parser.currentToken()) {
      case START_OBJECT -> readObject(parser, document);
      case START_ARRAY -> {
        List<Object> items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          items.add(readValue(parser, document));
        }
        yield items;
      }
      case VALUE_STRING -> parser.getString();
      case VALUE_NUMBER_INT -> parser.getNumberValue();
      // No field that we read has another type, so the token can stand for the value.
      default -> parser.currentToken();
    };
  }

  boolean has(String name) {
    return fields.containsKey(name);
  }

  JsonObject object(String name) {
    return as(JsonObject.class, fields.get(name), name);
  }

  String string(String name) {
    return as(String.class, fields.get(name), name);
  }

  int natural(String name) {
    int value = as(Integer.class, fields.get(name), name);
    Refusal.require(value >= 0, problem(name));
    return value;
  }

  ByteString hex(String name, int length) {
    String digits = string(name);
    Refusal.require(
        digits.length() == 2 * length && digits.chars().allMatch(HexFormat::isHexDigit),
        problem(name));
    return ByteString.fromHex(digits);
  }

  Instant instant(String name) {
    try {
      return Instant.parse(string(name));
    } catch (DateTimeException e) {
      throw new Refusal(Reason.INVALID, problem(name), e);
    }
  }

  <T> List<T> list(String name, Class<T> type) {
    List<?> items = as(List.class, fields.get(name), name);
    return items.stream().map(item -> as(type, item, name)).toList();
  }

  private <T> T as(Class<T> type, @Nullable Object value, String name) {
    if (value == null || !type.isInstance(value)) {
      throw Refusal.invalid(problem(name));
    }
    return type.cast(value);
  }

  private String problem(String name) {
    return document + " has no valid " + name;
  }
}

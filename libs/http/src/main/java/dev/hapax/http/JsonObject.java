package dev.hapax.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A JSON object from a client, read strictly: a misspelt field is an error, never ignored. */
public final class JsonObject {
  private static final JsonMapper MAPPER =
      JsonMapper.builder().enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION).build();

  private final JsonNode node;

  private JsonObject(JsonNode node) {
    this.node = node;
  }

  static JsonObject parse(byte[] bytes) {
    try {
      JsonNode node = MAPPER.readTree(bytes);
      Refusal.require(node.isObject() || node.isMissingNode(), "the body must be a JSON object");
      return new JsonObject(node);
    } catch (JacksonException e) {
      throw Refusal.invalid("the body is not valid JSON: " + e.getOriginalMessage());
    }
  }

  public static byte[] write(Object value) {
    return (MAPPER.writeValueAsString(value) + "\n").getBytes(UTF_8);
  }

  public JsonObject withOnly(String... fields) {
    List<String> known = List.of(fields);
    for (String name : node.propertyNames()) {
      Refusal.require(known.contains(name), "unknown field " + name + "; known here are " + known);
    }
    return this;
  }

  /** Also if it is null, which the other methods take for missing. */
  public boolean has(String field) {
    return node.has(field);
  }

  public Optional<String> text(String field) {
    return get(field, JsonObject::isText, "a string").map(JsonNode::stringValue);
  }

  public Optional<ByteString> hex(String field, int bytes) {
    return get(
            field,
            it -> it.isString() && it.stringValue().matches("\\p{XDigit}{" + 2 * bytes + "}"),
            2 * bytes + " hex digits")
        .map(it -> Bytes.wrap(HexFormat.of().parseHex(it.stringValue())));
  }

  public Optional<Boolean> flag(String field) {
    return get(field, JsonNode::isBoolean, "true or false").map(JsonNode::booleanValue);
  }

  public Optional<JsonObject> object(String field) {
    return get(field, JsonNode::isObject, "an object").map(JsonObject::new);
  }

  /** Empty if the field is missing. */
  public List<JsonObject> objects(String field) {
    return get(
            field,
            it -> it.isArray() && it.valueStream().allMatch(JsonNode::isObject),
            "a list of objects")
        .stream()
        .flatMap(JsonNode::valueStream)
        .map(JsonObject::new)
        .toList();
  }

  /** Absent is not the same as empty. */
  public Optional<List<String>> textList(String field) {
    return get(
            field,
            it -> it.isArray() && it.valueStream().allMatch(JsonObject::isText),
            "a list of strings")
        .map(it -> it.valueStream().map(JsonNode::stringValue).toList());
  }

  public Optional<Map<String, String>> texts(String field) {
    return get(
            field,
            it -> it.isObject() && it.valueStream().allMatch(JsonNode::isString),
            "an object of strings")
        .map(it ->
            it.propertyStream()
                .collect(
                    Collectors.toMap(Map.Entry::getKey, entry -> entry.getValue().stringValue())));
  }

  public Optional<Long> number(String field, long least, long most) {
    return get(
            field,
            it ->
                it.isIntegralNumber()
                    && it.canConvertToLong()
                    && it.longValue() >= least
                    && it.longValue() <= most,
            "a whole number from " + least + " to " + most)
        .map(JsonNode::longValue);
  }

  public Optional<Double> decimal(String field, double least, double most) {
    return get(
            field,
            it ->
                it.isNumber()
                    && it.asDouble(Double.NaN) >= least
                    && it.asDouble(Double.NaN) <= most,
            "a number from " + least + " to " + most)
        .map(JsonNode::asDouble);
  }

  /** An escape can make half of a surrogate pair, which would be stored as a question mark. */
  private static boolean isText(JsonNode value) {
    return value.isString() && UTF_8.newEncoder().canEncode(value.stringValue());
  }

  private Optional<JsonNode> get(String field, Predicate<JsonNode> valid, String expected) {
    JsonNode value = node.path(field);
    if (value.isMissingNode() || value.isNull()) {
      return Optional.empty();
    }
    Refusal.require(valid.test(value), field + " must be " + expected);
    return Optional.of(value);
  }
}

package dev.hapax.s3.object;

import dev.hapax.http.Source;
import dev.hapax.s3.wire.Fields;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.S3Request;
import dev.hapax.s3.wire.Texts;
import java.time.Clock;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A form's policy. Each of its conditions must hold, and each field must be named by one. */
final class FormPolicy {
  /** A checksum can only make an upload fail. */
  private static final Pattern FREE =
      Pattern.compile(
          "policy|signature|awsaccesskeyid|x-amz-signature|x-ignore-.*|x-amz-checksum-.*");

  private final Fields form;
  private final Set<String> named = new HashSet<>();
  private long smallest;
  private long largest = Long.MAX_VALUE;

  FormPolicy(Fields form, Clock clock) {
    this.form = form;
    JsonNode policy = parse(form.get("policy").orElse(""));
    JsonNode conditions = policy.path("conditions");
    long expires =
        Texts.millis(policy.path("expiration").asString(""))
            .orElseThrow(() -> invalid("it needs an expiration in ISO 8601"));
    if (!conditions.isArray()) {
      throw invalid("it needs a list of conditions");
    }
    conditions.forEach(this::check);
    if (clock.millis() > expires) {
      throw S3Error.denied("the form's policy has expired");
    }
    for (String name : form.names()) {
      if (!named.contains(name) && !FREE.matcher(name).matches()) {
        throw S3Error.denied("the form's policy has no condition on " + name);
      }
    }
  }

  /** The file, held to the policy's range of lengths. */
  Source limited(Source file) {
    var count = new AtomicLong();
    return (buffer, offset, length, patience) -> {
      int read = file.read(buffer, offset, length, patience);
      if (count.addAndGet(Math.max(read, 0)) > largest) {
        throw new S3Error(
            400, "EntityTooLarge", "the form's policy allows at most " + largest + " bytes");
      }
      if (read < 0 && count.get() < smallest) {
        throw new S3Error(
            400, "EntityTooSmall", "the form's policy asks for at least " + smallest + " bytes");
      }
      return read;
    };
  }

  private void check(JsonNode condition) {
    if (condition.isObject() && !condition.isEmpty()) {
      condition.forEachEntry((name, value) -> require(name, text(value)::equals));
      return;
    }
    if (!condition.isArray() || condition.size() != 3) {
      throw invalid("a condition is an object, or a list of three");
    }
    switch (S3Request.lower(text(condition.path(0)))) {
      case "eq" -> require(fieldIn(condition), text(condition.path(2))::equals);
      case "starts-with" ->
          require(fieldIn(condition), it -> it.startsWith(text(condition.path(2))));
      case "content-length-range" -> {
        smallest = Math.max(smallest, length(condition.path(1)));
        largest = Math.min(largest, length(condition.path(2)));
      }
      default -> throw invalid("a condition is eq, starts-with or content-length-range");
    }
  }

  private void require(String field, Predicate<String> test) {
    String name = S3Request.lower(field);
    named.add(name);
    if (!test.test(form.get(name).orElse(""))) {
      throw S3Error.denied("the form does not meet its policy's condition on " + name);
    }
  }

  private static String fieldIn(JsonNode condition) {
    String field = text(condition.path(1));
    if (!field.startsWith("$")) {
      throw invalid("a field's name starts with $");
    }
    return field.substring(1);
  }

  private static long length(JsonNode value) {
    if (!text(value).matches("\\d{1,18}")) {
      throw invalid("a length is a whole number from 0 up");
    }
    return Long.parseLong(text(value));
  }

  private static String text(JsonNode value) {
    if (!value.isString() && !value.isNumber()) {
      throw invalid("a condition holds strings and numbers");
    }
    return value.asString();
  }

  private static JsonNode parse(String base64) {
    try {
      return JsonMapper.shared()
          .readTree(
              Texts.fromBase64(base64.replaceAll("\\s", ""))
                  .orElseThrow(() -> invalid("it is not base64"))
                  .toByteArray());
    } catch (JacksonException e) {
      throw invalid("it is not JSON");
    }
  }

  private static S3Error invalid(String why) {
    return new S3Error(400, "InvalidPolicyDocument", "the form's policy is not valid: " + why);
  }
}

package dev.hapax.ingest.objects;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.ingest.auth.Caller;
import dev.hapax.ingest.http.Exchange;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.recipe.ObjectName;
import java.util.regex.Pattern;

/** The rules for the names in a route. */
final class Names {
  private static final Pattern BUCKET = Pattern.compile("[a-z0-9][a-z0-9._-]{0,62}");

  private Names() {}

  static String bucket(Exchange exchange) {
    String name = exchange.variable("bucket");
    Refusal.require(
        BUCKET.matcher(name).matches(),
        "a bucket name has 1 to 63 of a-z, 0-9, '.', '_' and '-', and starts with a letter or digit");
    return name;
  }

  static ObjectName object(Exchange exchange, Caller caller) {
    String key = exchange.variable("key");
    Refusal.require(!key.isEmpty(), "the key is empty");
    return caller.object(bucket(exchange), keySized(key, "the key"));
  }

  static String keySized(String text, String what) {
    int bytes = text.getBytes(UTF_8).length;
    Refusal.require(
        bytes <= Limits.MAX_KEY_BYTES,
        what + " has " + bytes + " bytes; the limit is " + Limits.MAX_KEY_BYTES);
    return text;
  }
}

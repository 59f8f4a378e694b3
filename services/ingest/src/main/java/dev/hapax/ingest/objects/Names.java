package dev.hapax.ingest.objects;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.hapax.http.Exchange;
import dev.hapax.ingest.auth.Caller;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VersionIds;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.protocol.recipe.ObjectName;
import java.util.Optional;
import java.util.regex.Pattern;

/** The rules for the names in a route. */
public final class Names {
  private static final Pattern BUCKET = Pattern.compile(Limits.BUCKET_NAME);

  private Names() {}

  public static ObjectName object(Caller caller, String bucket, String key) {
    Refusal.require(!key.isEmpty(), "the key is empty");
    return caller.object(bucket(bucket), keySized(key, "the key"));
  }

  static ObjectName object(Exchange exchange, Caller caller) {
    return object(caller, exchange.variable("bucket"), exchange.variable("key"));
  }

  static String bucket(Exchange exchange) {
    return bucket(exchange.variable("bucket"));
  }

  public static String bucket(String name) {
    Refusal.require(BUCKET.matcher(name).matches(), Limits.BUCKET_NAME_RULE);
    return name;
  }

  /** A larger limit gives a full page, which says where the rest starts. */
  public static int limit(Exchange exchange) {
    String text = exchange.parameter("limit").orElse("");
    if (text.isEmpty()) {
      return Limits.MAX_LIST_ENTRIES;
    }
    Refusal.require(text.matches("0*[1-9]\\d{0,17}"), "limit must be a whole number from 1 up");
    return (int) Math.min(Long.parseLong(text), Limits.MAX_LIST_ENTRIES);
  }

  static ByteString uploadId(String text) {
    Refusal.require(text.matches("[0-9a-f]{32}"), "an upload's id has 32 hex digits");
    return ByteString.fromHex(text);
  }

  static int partNumber(String text) {
    Refusal.require(
        text.matches("[1-9]\\d{0,4}") && Integer.parseInt(text) <= Limits.MAX_PARTS,
        "parts are numbered from 1 to " + Limits.MAX_PARTS);
    return Integer.parseInt(text);
  }

  public static String keySized(String text, String what) {
    int bytes = text.getBytes(UTF_8).length;
    Refusal.require(
        bytes <= Limits.MAX_KEY_BYTES,
        what + " has " + bytes + " bytes; the limit is " + Limits.MAX_KEY_BYTES);
    return text;
  }

  static CatalogQuery.ListObjects.Builder range(Exchange exchange) {
    return CatalogQuery.ListObjects.newBuilder()
        .setBucket(bucket(exchange))
        .setPrefix(keyPart(exchange, "prefix"))
        .setDelimiter(keyPart(exchange, "delimiter"))
        .setAfter(keyPart(exchange, "after"))
        .setLimit(limit(exchange));
  }

  static Optional<VersionId> version(Exchange exchange, String parameter) {
    return exchange.parameter(parameter).map(text -> version(text, parameter));
  }

  static VersionId version(String text, String what) {
    return VersionIds.parse(text)
        .orElseThrow(() -> Refusal.invalid(what + " must be a version as the listing gave it"));
  }

  /** The request is noted for the audit log, since it can destroy what a lock protects. */
  static boolean bypassesGovernance(Exchange exchange) {
    String asked = exchange.parameter("bypassGovernance").orElse("false");
    Refusal.require(asked.matches("true|false"), "bypassGovernance must be true or false");
    if (asked.equals("true")) {
      exchange.note("bypassGovernance", asked);
    }
    return asked.equals("true");
  }

  /** A query parameter that is compared with keys; empty if it is missing. */
  static String keyPart(Exchange exchange, String parameter) {
    return keySized(exchange.parameter(parameter).orElse(""), parameter);
  }
}

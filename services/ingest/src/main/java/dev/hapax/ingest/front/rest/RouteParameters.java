package dev.hapax.ingest.front.rest;

import com.google.protobuf.ByteString;
import dev.hapax.http.Exchange;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.objects.Names;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VersionIds;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.protocol.recipe.ObjectName;
import java.util.Optional;

/** Reads and checks the parts of a path and a query that several routes share. */
public final class RouteParameters {
  private RouteParameters() {}

  public static ObjectName object(Exchange exchange, Caller caller) {
    return Names.object(caller, exchange.variable("bucket"), exchange.variable("key"));
  }

  public static String bucket(Exchange exchange) {
    return Names.bucket(exchange.variable("bucket"));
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

  public static ByteString uploadId(String text) {
    Refusal.require(text.matches("[0-9a-f]{32}"), "an upload's id has 32 hex digits");
    return ByteString.fromHex(text);
  }

  public static int partNumber(String text) {
    Refusal.require(
        text.matches("[1-9]\\d{0,4}") && Integer.parseInt(text) <= Limits.MAX_PARTS,
        "parts are numbered from 1 to " + Limits.MAX_PARTS);
    return Integer.parseInt(text);
  }

  public static CatalogQuery.ListObjects.Builder range(Exchange exchange) {
    return CatalogQuery.ListObjects.newBuilder()
        .setBucket(bucket(exchange))
        .setPrefix(keyPart(exchange, "prefix"))
        .setDelimiter(keyPart(exchange, "delimiter"))
        .setAfter(keyPart(exchange, "after"))
        .setLimit(limit(exchange));
  }

  public static Optional<VersionId> version(Exchange exchange, String parameter) {
    return exchange.parameter(parameter).map(text -> version(text, parameter));
  }

  public static VersionId version(String text, String what) {
    return VersionIds.parse(text)
        .orElseThrow(() -> Refusal.invalid(what + " must be a version as the listing gave it"));
  }

  /** The request is noted for the audit log, since it can destroy what a lock protects. */
  public static boolean bypassesGovernance(Exchange exchange) {
    String asked = exchange.parameter("bypassGovernance").orElse("false");
    Refusal.require(asked.matches("true|false"), "bypassGovernance must be true or false");
    if (asked.equals("true")) {
      exchange.note("bypassGovernance", asked);
    }
    return asked.equals("true");
  }

  /** A query parameter that is compared with keys; empty if it is missing. */
  public static String keyPart(Exchange exchange, String parameter) {
    return Names.keySized(exchange.parameter(parameter).orElse(""), parameter);
  }

  public static void sendVersion(Exchange exchange, VersionId version) {
    exchange.setHeader("X-Hapax-Version", VersionIds.text(version));
  }
}

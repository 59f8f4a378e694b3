package dev.hapax.s3.bucket;

import dev.hapax.http.Exchange;
import dev.hapax.http.WireText;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.bucket.Cors;
import dev.hapax.s3.store.Store;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.S3Request;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Tells browsers which other origins' scripts may see a bucket's answers. */
public final class CorsRules {
  private static final String VARY =
      "Origin, Access-Control-Request-Headers, Access-Control-Request-Method";

  private CorsRules() {}

  public static Map<String, String> headersFor(S3Request request, Store store) {
    Optional<String> origin = request.get("origin");
    if (origin.isEmpty() || request.bucket().isEmpty()) {
      return Map.of();
    }
    try {
      return ruleFor(
              store.buckets().cors(request.bucket()), origin.get(), request.method(), List.of())
          .map(rule -> headersOf(rule, origin.get(), request.method()))
          .orElse(Map.of("Vary", VARY));
    } catch (Refusal noRules) {
      // The operation itself will say why, or is about to make the bucket.
      return Map.of();
    }
  }

  /**
   * Bucket names are per tenant, and only a presigned URL tells a preflight's. Any other is let
   * through: the request that follows needs a signature, and its answer gets the bucket's rules.
   */
  public static void preflight(S3Request request, Optional<Store> owner) {
    Optional<String> origin = request.get("origin");
    Optional<String> method =
        request.get("access-control-request-method").filter(CorsXml.METHODS::contains);
    if (origin.isEmpty() || method.isEmpty()) {
      throw new S3Error(
          400, "BadRequest", "a preflight needs Origin and Access-Control-Request-Method");
    }
    List<String> asked =
        Stream.of(request.get("access-control-request-headers").orElse("").split(",", -1))
            .map(it -> S3Request.lower(it.strip()))
            .filter(it -> !it.isEmpty())
            .toList();
    Cors.Rule rule =
        owner.isEmpty()
            ? Cors.Rule.newBuilder().addOrigins("*").build()
            : ruleFor(
                    owner.get().buckets().cors(request.bucket()), origin.get(), method.get(), asked)
                .orElseThrow(() ->
                    new S3Error(
                        403, "AccessForbidden", "no CORS rule of the bucket allows this request"));
    Exchange exchange = request.exchange();
    headersOf(rule, origin.get(), method.get()).forEach(exchange::setHeader);
    if (!asked.isEmpty()) {
      exchange.setHeader("Access-Control-Allow-Headers", WireText.encode(String.join(", ", asked)));
    }
    exchange.setHeader("Content-Length", 0);
    exchange.send(200);
  }

  private static Optional<Cors.Rule> ruleFor(
      Cors cors, String origin, String method, List<String> headers) {
    return cors.getRulesList().stream()
        .filter(rule ->
            rule.getMethodsList().contains(method) && matchesAny(rule.getOriginsList(), origin))
        .filter(rule -> headers.stream().allMatch(it -> matchesAny(rule.getHeadersList(), it)))
        .findFirst();
  }

  private static Map<String, String> headersOf(Cors.Rule rule, String origin, String method) {
    Map<String, String> headers =
        new HashMap<>(Map.of("Vary", VARY, "Access-Control-Allow-Methods", method));
    if (rule.getOriginsList().contains("*")) {
      headers.put("Access-Control-Allow-Origin", "*");
    } else {
      headers.put("Access-Control-Allow-Origin", WireText.encode(origin));
      headers.put("Access-Control-Allow-Credentials", "true");
    }
    if (rule.getExposedCount() > 0) {
      headers.put("Access-Control-Expose-Headers", String.join(", ", rule.getExposedList()));
    }
    if (rule.hasMaxAgeSeconds()) {
      headers.put("Access-Control-Max-Age", Integer.toString(rule.getMaxAgeSeconds()));
    }
    return headers;
  }

  private static boolean matchesAny(List<String> patterns, String given) {
    String text = S3Request.lower(given);
    return patterns.stream()
        .map(pattern -> S3Request.lower(pattern).split("\\*", -1))
        .anyMatch(ends ->
            ends.length == 1
                ? text.equals(ends[0])
                : text.length() >= ends[0].length() + ends[1].length()
                    && text.startsWith(ends[0])
                    && text.endsWith(ends[1]));
  }
}

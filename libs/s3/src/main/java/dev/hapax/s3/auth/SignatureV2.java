package dev.hapax.s3.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.http.HttpDates;
import dev.hapax.http.WireText;
import dev.hapax.s3.store.AccessKeys.AccessKey;
import dev.hapax.s3.store.Store;
import dev.hapax.s3.wire.Fields;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.S3Request;
import dev.hapax.s3.wire.Texts;
import java.time.Clock;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * AWS Signature Version 2, with which boto3 still presigns URLs and forms unless told otherwise.
 */
final class SignatureV2 {
  private static final Pattern HEADER = Pattern.compile("AWS ([^:]+):(.+)");

  /**
   * Of the query only these are signed, so each parameter that picks an operation is among them.
   */
  private static final Pattern SIGNED_PARAMETER =
      Pattern.compile(
          "acl|attributes|cors|delete|encryption|legal-hold|lifecycle|location|logging|object-lock|partNumber|policy"
              + "|requestPayment|retention|tagging|uploadId|uploads|versionId|versioning|versions|website|response-.*");

  private static final Pattern SWALLOWED = Pattern.compile("&(" + SIGNED_PARAMETER + ")(=|&|$)");

  private final Function<String, AccessKey> keys;
  private final Clock clock;

  SignatureV2(Function<String, AccessKey> keys, Clock clock) {
    this.keys = keys;
    this.clock = clock;
  }

  Store inHeader(S3Request request, String authorization) {
    Matcher parts = HEADER.matcher(authorization);
    if (!parts.matches()) {
      throw S3Error.badArgument("Authorization must be AWS KEY:SIGNATURE");
    }
    long seconds =
        request
            .get("x-amz-date")
            .or(() -> request.get("date"))
            .flatMap(HttpDates::seconds)
            .orElseThrow(() -> S3Error.denied("the request needs X-Amz-Date or Date"));
    Signatures.requireRecent(Instant.ofEpochSecond(seconds), clock);
    String date = request.has("x-amz-date") ? "" : request.sentHeaders().getOrDefault("date", "");
    return check(parts.group(1), texts(request, date), parts.group(2)).store();
  }

  Store inQuery(S3Request request) {
    String expires = request.parameter("Expires").orElse("");
    if (!expires.matches("\\d{1,12}")
        || clock.instant().getEpochSecond() > Long.parseLong(expires)) {
      throw S3Error.denied("the presigned URL has expired");
    }
    return check(
            request.parameter("AWSAccessKeyId").orElseThrow(),
            texts(request, expires),
            request.parameter("Signature").orElse(""))
        .storeForLinks();
  }

  Store inForm(Fields form) {
    return check(
            Signatures.field(form, "awsaccesskeyid"),
            List.of(WireText.encode(Signatures.field(form, "policy"))),
            Signatures.field(form, "signature"))
        .storeForLinks();
  }

  private AccessKey check(String keyId, List<String> texts, String signature) {
    AccessKey access = keys.apply(keyId);
    for (String text : texts) {
      byte[] expected = Signatures.hmac("HmacSHA1", access.secret().getBytes(UTF_8), text);
      if (Signatures.same(Base64.getEncoder().encodeToString(expected), signature)) {
        return access;
      }
    }
    throw Signatures.mismatch();
  }

  /** Clients differ in whether a bucket's own path ends in a slash. */
  private static List<String> texts(S3Request request, String time) {
    var head = new StringBuilder(request.method()).append('\n');
    for (String name : List.of("content-md5", "content-type")) {
      head.append(request.sentHeaders().getOrDefault(name, "")).append('\n');
    }
    head.append(time).append('\n');
    request
        .sentOrHoisted()
        .forEach((name, value) -> {
          if (name.startsWith(S3Request.AMZ)) {
            // A line break from the query could pass one header off as two.
            head.append(name).append(':').append(Texts.headerValue(name, value)).append('\n');
          }
        });
    String path =
        (request.bucketInHost().isEmpty() ? "" : "/" + request.bucketInHost())
            + request.exchange().target().path();
    String query = signedQuery(request);
    return request.key().isEmpty()
        ? List.of(head + path + query, head + path + "/" + query)
        : List.of(head + path + query);
  }

  private static String signedQuery(S3Request request) {
    // Values are signed unescaped, so one could swallow the parameter after it.
    if (request.parameters().values().stream().anyMatch(it -> SWALLOWED.matcher(it).find())) {
      throw S3Error.badArgument(
          "a parameter's value looks like another parameter; sign this with version 4");
    }
    String query =
        new TreeMap<>(request.parameters())
            .entrySet().stream()
                .filter(it -> SIGNED_PARAMETER.matcher(it.getKey()).matches())
                .map(it ->
                    it.getKey()
                        + (it.getValue().isEmpty() ? "" : "=" + WireText.encode(it.getValue())))
                .collect(Collectors.joining("&"));
    return query.isEmpty() ? "" : "?" + query;
  }
}

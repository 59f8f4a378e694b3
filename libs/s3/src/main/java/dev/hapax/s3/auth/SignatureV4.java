package dev.hapax.s3.auth;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.http.Exchange;
import dev.hapax.http.HttpDates;
import dev.hapax.http.WireText;
import dev.hapax.protocol.Bytes;
import dev.hapax.s3.store.AccessKeys.AccessKey;
import dev.hapax.s3.store.Store;
import dev.hapax.s3.wire.Fields;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.S3Request;
import dev.hapax.s3.wire.Texts;
import java.time.Clock;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** AWS Signature Version 4. Any region is accepted, since it only goes into the signing key. */
final class SignatureV4 {
  static final String ALGORITHM = "AWS4-HMAC-SHA256";

  private static final String HMAC = "HmacSHA256";
  private static final String PAYLOAD_HASH = "x-amz-content-sha256";
  private static final Duration MAX_LIFETIME = Duration.ofDays(7);
  private static final Pattern CREDENTIAL =
      Pattern.compile("([^/]+)/((\\d{8})/[^/]*/s3/aws4_request)");
  private static final Pattern HEADER =
      Pattern.compile(
          ALGORITHM + " +Credential=([^, ]+)[, ]+SignedHeaders=([^, ]+)[, ]+Signature=([^, ]+)");
  private static final Pattern SPACES = Pattern.compile("[ \\t]+");
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

  private record Signing(Store store, byte[] key, String scope, String day) {}

  private final Function<String, AccessKey> keys;
  private final Clock clock;

  SignatureV4(Function<String, AccessKey> keys, Clock clock) {
    this.keys = keys;
    this.clock = clock;
  }

  Signatures.Signer inHeader(S3Request request, String authorization) {
    Matcher parts = HEADER.matcher(authorization);
    if (!parts.matches()) {
      throw malformed(
          "Authorization must be " + ALGORITHM + " with Credential, SignedHeaders and Signature");
    }
    Instant time =
        request
            .get("x-amz-date")
            .map(SignatureV4::time)
            .or(() -> request.get("date").flatMap(HttpDates::seconds).map(Instant::ofEpochSecond))
            .orElseThrow(() -> S3Error.denied("the request needs X-Amz-Date or Date"));
    Signatures.requireRecent(time, clock);
    String payload =
        request
            .get(PAYLOAD_HASH)
            .orElseThrow(() -> S3Error.badRequest("the request needs " + PAYLOAD_HASH));
    return check(
        request,
        signing(parts.group(1), AccessKey::store),
        time,
        parts.group(2),
        payload,
        parts.group(3));
  }

  Signatures.Signer inQuery(S3Request request) {
    UnaryOperator<String> required =
        name ->
            request.parameter(name).orElseThrow(() -> malformed("a presigned URL needs " + name));
    requireAlgorithm(required.apply("X-Amz-Algorithm"));
    Instant time = time(required.apply("X-Amz-Date"));
    String lifetime = required.apply("X-Amz-Expires");
    if (!lifetime.matches("\\d{1,9}") || Long.parseLong(lifetime) > MAX_LIFETIME.toSeconds()) {
      throw S3Error.denied("X-Amz-Expires is from 0 to " + MAX_LIFETIME.toSeconds() + " seconds");
    }
    if (clock.instant().isAfter(time.plusSeconds(Long.parseLong(lifetime)))) {
      throw S3Error.denied("the presigned URL has expired");
    }
    if (clock.instant().plus(Signatures.MAX_SKEW).isBefore(time)) {
      throw S3Error.denied("the presigned URL is not valid yet");
    }
    return check(
        request,
        signing(required.apply("X-Amz-Credential"), AccessKey::storeForLinks),
        time,
        required.apply("X-Amz-SignedHeaders"),
        request.get(PAYLOAD_HASH).orElse("UNSIGNED-PAYLOAD"),
        required.apply("X-Amz-Signature"));
  }

  Store inForm(Fields form) {
    requireAlgorithm(Signatures.field(form, "x-amz-algorithm"));
    Signing signing = signing(Signatures.field(form, "x-amz-credential"), AccessKey::storeForLinks);
    String policy = WireText.encode(Signatures.field(form, "policy"));
    if (!Signatures.same(sign(signing.key(), policy), Signatures.field(form, "x-amz-signature"))) {
      throw Signatures.mismatch();
    }
    return signing.store();
  }

  static String sign(byte[] key, String text) {
    return HexFormat.of().formatHex(Signatures.hmac(HMAC, key, text));
  }

  static String hash(String wireText) {
    return Bytes.hex(Bytes.sha256(Bytes.wrap(wireText.getBytes(ISO_8859_1))));
  }

  private static Signatures.Signer check(
      S3Request request,
      Signing signing,
      Instant time,
      String signedHeaders,
      String payload,
      String signature) {
    String stamp = TIME.format(time);
    if (!stamp.startsWith(signing.day())) {
      throw malformed("the credential is for another day than the request");
    }
    List<String> signed = List.of(signedHeaders.split(";", -1));
    if (Set.copyOf(signed).size() < signed.size()) {
      // Each repeat would add the header's whole value to the text that is signed.
      throw malformed("SignedHeaders names a header twice");
    }
    requireSigned(request, Set.copyOf(signed));
    String context = stamp + "\n" + signing.scope();
    String query = canonicalQuery(request);
    for (String path : paths(request)) {
      for (String host : hosts(request)) {
        String canonical =
            String.join(
                "\n",
                request.method(),
                path,
                query,
                canonicalHeaders(request, signed, host),
                signedHeaders,
                payload);
        if (Signatures.same(
            sign(signing.key(), ALGORITHM + "\n" + context + "\n" + hash(canonical)), signature)) {
          return new Signatures.Signer(
              signing.store(), Optional.of(new ChunkChain(signing.key(), context, signature)));
        }
      }
    }
    throw Signatures.mismatch();
  }

  /** Unsigned headers would let a presigned upload's holder make it a copy, or lock its object. */
  private static void requireSigned(S3Request request, Set<String> signed) {
    for (String name : request.sentHeaders().keySet()) {
      boolean matters =
          name.equals("host") || (name.startsWith(S3Request.AMZ) && !name.equals(PAYLOAD_HASH));
      if (matters && !signed.contains(name)) {
        throw S3Error.denied("the header " + name + " is not signed");
      }
    }
    if (!signed.contains("host")) {
      throw S3Error.denied("the header host is not signed");
    }
  }

  /** Clients differ in what they escape, and a proxy may change that. */
  private static Set<String> paths(S3Request request) {
    String sent = request.exchange().target().path();
    return new LinkedHashSet<>(List.of(sent, Texts.escapePath(Exchange.percentDecoded(sent))));
  }

  /** A proxy may add or drop the port that a scheme implies. The name itself must be the same. */
  private static Set<String> hosts(S3Request request) {
    String sent = request.sentHeaders().getOrDefault("host", "");
    String bare = sent.replaceFirst(":(80|443)$", "");
    return new LinkedHashSet<>(List.of(sent, bare, bare + ":443", bare + ":80"));
  }

  private static String canonicalQuery(S3Request request) {
    SortedMap<String, String> escaped = new TreeMap<>();
    request
        .parameters()
        .forEach((name, value) -> escaped.put(Texts.escape(name), Texts.escape(value)));
    escaped.remove("X-Amz-Signature");
    return escaped.entrySet().stream()
        .map(it -> it.getKey() + "=" + it.getValue())
        .collect(Collectors.joining("&"));
  }

  private static String canonicalHeaders(S3Request request, List<String> signed, String host) {
    var lines = new StringBuilder();
    for (String name : signed) {
      String value = name.equals("host") ? host : request.sentHeaders().getOrDefault(name, "");
      lines
          .append(name)
          .append(':')
          .append(SPACES.matcher(value.trim()).replaceAll(" "))
          .append('\n');
    }
    return lines.toString();
  }

  private Signing signing(String credential, Function<AccessKey, Store> store) {
    Matcher parts = CREDENTIAL.matcher(credential);
    if (!parts.matches()) {
      throw malformed("a credential is KEY/DAY/REGION/s3/aws4_request");
    }
    AccessKey access = keys.apply(parts.group(1));
    byte[] key = ("AWS4" + access.secret()).getBytes(UTF_8);
    for (String step : parts.group(2).split("/", -1)) {
      key = Signatures.hmac(HMAC, key, step);
    }
    return new Signing(store.apply(access), key, parts.group(2), parts.group(3));
  }

  private static Instant time(String stamp) {
    try {
      return Instant.from(TIME.parse(stamp));
    } catch (DateTimeException e) {
      throw S3Error.denied("X-Amz-Date must be like 20260131T235959Z");
    }
  }

  private static void requireAlgorithm(String name) {
    if (!name.equals(ALGORITHM)) {
      throw malformed("the algorithm must be " + ALGORITHM);
    }
  }

  private static S3Error malformed(String why) {
    return new S3Error(400, "AuthorizationHeaderMalformed", why);
  }
}

package dev.hapax.s3.auth;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.s3.store.AccessKeys;
import dev.hapax.s3.store.Store;
import dev.hapax.s3.wire.Fields;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.S3Request;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Finds out who has signed a request or a form. */
public final class Signatures {
  static final Duration MAX_SKEW = Duration.ofMinutes(15);

  /** With version 4 in a header, the body's chunks may go on from the request's signature. */
  public record Signer(Store store, Optional<ChunkChain> chunks) {}

  private final AccessKeys keys;
  private final SignatureV4 v4;
  private final SignatureV2 v2;

  public Signatures(AccessKeys keys, Clock clock) {
    this.keys = keys;
    v4 = new SignatureV4(this::key, clock);
    v2 = new SignatureV2(this::key, clock);
  }

  public Signer ofRequest(S3Request request) {
    Optional<String> header = Optional.ofNullable(request.sentHeaders().get("authorization"));
    boolean v4InQuery = request.parameter("X-Amz-Algorithm").isPresent();
    boolean v2InQuery = request.parameter("AWSAccessKeyId").isPresent();
    if (Stream.of(header.isPresent(), v4InQuery, v2InQuery).filter(it -> it).count() > 1) {
      throw S3Error.badArgument("a request is signed in its header or in its query, and only once");
    }
    if (v4InQuery) {
      return v4.inQuery(request);
    }
    if (v2InQuery) {
      return new Signer(v2.inQuery(request), Optional.empty());
    }
    String authorization = header.orElseThrow(Signatures::anonymous);
    return authorization.startsWith("AWS ")
        ? new Signer(v2.inHeader(request, authorization), Optional.empty())
        : v4.inHeader(request, authorization);
  }

  /** The signature covers the form's policy, and nothing else. */
  public Store ofForm(Fields form) {
    if (form.has("x-amz-credential")) {
      return v4.inForm(form);
    }
    if (form.has("awsaccesskeyid")) {
      return v2.inForm(form);
    }
    throw anonymous();
  }

  /** Whose presigned URL this claims to be. Nothing is checked, so use it for CORS rules only. */
  public Optional<Store> claimedBy(S3Request request) {
    return request
        .parameter("X-Amz-Credential")
        .map(it -> it.split("/", 2)[0])
        .or(() -> request.parameter("AWSAccessKeyId"))
        .map(keyId -> key(keyId).store());
  }

  static byte[] hmac(String algorithm, byte[] key, String wireText) {
    try {
      Mac mac = Mac.getInstance(algorithm);
      mac.init(new SecretKeySpec(key, algorithm));
      return mac.doFinal(wireText.getBytes(ISO_8859_1));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  static boolean same(String expected, String given) {
    return MessageDigest.isEqual(expected.getBytes(UTF_8), given.getBytes(UTF_8));
  }

  static S3Error mismatch() {
    return new S3Error(
        403,
        "SignatureDoesNotMatch",
        "the signature does not fit: the secret key is wrong, or something changed the request on its way");
  }

  static void requireRecent(Instant signed, Clock clock) {
    if (Duration.between(signed, clock.instant()).abs().compareTo(MAX_SKEW) > 0) {
      throw new S3Error(
          403,
          "RequestTimeTooSkewed",
          "the request's time is more than 15 minutes from the server's");
    }
  }

  static String field(Fields form, String name) {
    return form.get(name)
        .orElseThrow(() -> S3Error.badArgument("the form needs the field " + name));
  }

  private AccessKeys.AccessKey key(String keyId) {
    return keys.find(keyId)
        .orElseThrow(() ->
            new S3Error(
                403,
                "InvalidAccessKeyId",
                "there is no such access key; it may have been revoked"));
  }

  private static S3Error anonymous() {
    return S3Error.notImplemented("anonymous access; sign the request, or use a presigned URL");
  }
}

package dev.hapax.s3.body;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.http.Exchange;
import dev.hapax.http.Source;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.object.Checksum;
import dev.hapax.protocol.object.Checksum.Algorithm;
import dev.hapax.protocol.object.Digests;
import dev.hapax.s3.auth.ChunkChain;
import dev.hapax.s3.store.Content;
import dev.hapax.s3.wire.Fields;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.S3Request;
import dev.hapax.s3.wire.Texts;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Hashes content as it passes, and at its end checks every announced hash and length. */
public final class Payload implements Content {
  private static final int MD5_BYTES = 16;

  private final Source source;
  private final OptionalLong size;
  private final Algorithm algorithm;
  private final Hasher md5 = Hasher.md5();
  private final Hasher checksum;
  private final Hasher signedHash;
  private Optional<ByteString> expectedMd5 = Optional.empty();
  private Optional<String> expectedSha256 = Optional.empty();
  private Supplier<Optional<String>> expectedChecksum = Optional::empty;
  private @Nullable Digests digests;
  private long count;

  private Payload(Source source, OptionalLong size, Algorithm algorithm, boolean signed) {
    this.source = source;
    this.size = size;
    this.algorithm = algorithm;
    checksum = Hasher.of(algorithm);
    signedHash = Hasher.of(signed ? Algorithm.SHA256 : Algorithm.NONE);
  }

  /** Wraps content that is in the store already, and so needs no check. */
  public static Payload unchecked(Source source, long size, Algorithm algorithm) {
    return new Payload(source, OptionalLong.of(size), algorithm, false);
  }

  public static Payload ofForm(Source file, Fields form) {
    return new Payload(file, OptionalLong.empty(), algorithmOf(form, Algorithm.NONE), false)
        .expecting(form);
  }

  /**
   * A request's body, without its framing.
   *
   * @param checks the request's headers that speak of its body's checksum
   * @param required the algorithm that the upload was begun with, or none
   */
  public static Payload of(
      S3Request request, Fields checks, Optional<ChunkChain> chain, Algorithm required) {
    if (request
        .get("transfer-encoding")
        .filter(it -> !it.equalsIgnoreCase("chunked"))
        .isPresent()) {
      throw S3Error.notImplemented("transfer encodings other than chunked");
    }
    String kind = request.get("x-amz-content-sha256").orElse("UNSIGNED-PAYLOAD");
    Algorithm algorithm = algorithmOf(checks, required);
    return switch (kind) {
      case "STREAMING-UNSIGNED-PAYLOAD-TRAILER" ->
          chunked(request, checks, Optional.empty(), algorithm);
      case "STREAMING-AWS4-HMAC-SHA256-PAYLOAD", "STREAMING-AWS4-HMAC-SHA256-PAYLOAD-TRAILER" -> {
        if (chain.isEmpty()) {
          throw S3Error.badRequest("signed chunks need a request with a version 4 signature");
        }
        yield chunked(request, checks, chain, algorithm);
      }
      default -> plain(request, checks, kind, algorithm);
    };
  }

  @Override
  public OptionalLong size() {
    return size;
  }

  @Override
  public Digests digests() {
    return requireNonNull(digests);
  }

  @Override
  public int read(byte[] buffer, int offset, int length, Duration patience) {
    int read = digests == null ? source.read(buffer, offset, length, patience) : -1;
    if (read >= 0) {
      count += read;
      if (count > size.orElse(count)) {
        throw S3Error.badRequest(
            "the body is longer than the " + size.getAsLong() + " bytes announced");
      }
      md5.update(buffer, offset, read);
      checksum.update(buffer, offset, read);
      signedHash.update(buffer, offset, read);
    } else if (digests == null) {
      digests = verified();
    }
    return read;
  }

  private static Payload plain(S3Request request, Fields checks, String hash, Algorithm algorithm) {
    boolean signed = !hash.equals("UNSIGNED-PAYLOAD");
    if (signed && !hash.matches("\\p{XDigit}{64}")) {
      throw S3Error.badArgument(
          "x-amz-content-sha256 must be a SHA-256 in hex, UNSIGNED-PAYLOAD or a STREAMING form with HMAC");
    }
    if (request.has("x-amz-trailer") || request.has("x-amz-decoded-content-length")) {
      // Without that form, the framing would be stored as content.
      throw S3Error.badRequest(
          "an aws-chunked body needs a STREAMING form in x-amz-content-sha256");
    }
    Exchange exchange = request.exchange();
    var payload = new Payload(exchange.body(), exchange.contentLength(), algorithm, signed);
    payload.expectedSha256 = Optional.of(hash).filter(_ -> signed);
    return payload.expecting(checks);
  }

  private static Payload chunked(
      S3Request request, Fields checks, Optional<ChunkChain> chain, Algorithm algorithm) {
    Optional<String> length = request.get("x-amz-decoded-content-length");
    if (length.filter(it -> !it.matches("\\d{1,18}")).isPresent()) {
      throw S3Error.badArgument("x-amz-decoded-content-length must be a whole number");
    }
    var chunks = new AwsChunks(request.exchange().body(), chain);
    Payload payload =
        new Payload(
                chunks, length.stream().mapToLong(Long::parseLong).findFirst(), algorithm, false)
            .expecting(checks);
    Optional<String> declared = checks.get("x-amz-trailer").map(it -> S3Request.lower(it.strip()));
    Supplier<Optional<String>> inHeader = payload.expectedChecksum;
    payload.expectedChecksum =
        () -> {
          if (!chunks.trailer().keySet().equals(declared.map(Set::of).orElse(Set.of()))) {
            throw AwsChunks.malformedTrailer(
                "the trailer is not the one that x-amz-trailer declares");
          }
          return declared.map(chunks.trailer()::get).or(inHeader);
        };
    return payload;
  }

  private static Algorithm algorithmOf(Fields fields, Algorithm required) {
    Optional<Algorithm> inHeader = Checksums.givenIn(fields);
    Optional<Algorithm> inTrailer =
        fields
            .get("x-amz-trailer")
            .map(it -> Checksums.named(S3Request.lower(it).replace(Checksums.PREFIX, "")));
    if (inHeader.isPresent() && inTrailer.isPresent()) {
      throw S3Error.badRequest("a request has at most one checksum");
    }
    Algorithm given =
        inHeader
            .or(() -> inTrailer)
            .or(() -> fields.get(Checksums.PREFIX + "algorithm").map(Checksums::named))
            .orElse(required);
    if (required != Algorithm.NONE && given != required) {
      throw S3Error.badRequest("the upload was begun with the checksum " + required);
    }
    return given;
  }

  private Payload expecting(Fields fields) {
    expectedMd5 =
        fields
            .get("content-md5")
            .map(text ->
                Texts.fromBase64(text)
                    .filter(it -> it.size() == MD5_BYTES)
                    .orElseThrow(() ->
                        new S3Error(
                            400, "InvalidDigest", "Content-MD5 must be 16 bytes in base64")));
    expectedChecksum = () -> Checksums.givenIn(fields).map(Checksums::header).flatMap(fields::get);
    return this;
  }

  private Digests verified() {
    if (count != size.orElse(count)) {
      throw Input.incomplete();
    }
    if (expectedSha256
        .filter(it -> !it.equalsIgnoreCase(Bytes.hex(signedHash.finish())))
        .isPresent()) {
      throw new S3Error(
          400,
          "XAmzContentSHA256Mismatch",
          "the body does not have its x-amz-content-sha256; nothing was stored");
    }
    Digests found =
        Digests.newBuilder()
            .setMd5(md5.finish())
            .setChecksum(Checksum.newBuilder().setAlgorithm(algorithm).setValue(checksum.finish()))
            .build();
    if (expectedMd5.filter(it -> !it.equals(found.getMd5())).isPresent()) {
      throw new S3Error(
          400, "BadDigest", "the body does not have its Content-MD5; nothing was stored");
    }
    if (expectedChecksum.get().filter(it -> !it.equals(Checksums.text(found))).isPresent()) {
      throw new S3Error(
          400,
          "BadDigest",
          "the body does not have its " + algorithm + " checksum; nothing was stored");
    }
    return found;
  }
}

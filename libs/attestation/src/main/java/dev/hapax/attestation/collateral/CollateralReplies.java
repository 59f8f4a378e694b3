package dev.hapax.attestation.collateral;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.attestation.SignedJson;
import dev.hapax.protocol.failure.Reason;
import java.io.IOException;
import java.io.StringReader;
import java.net.URLDecoder;
import java.net.http.HttpResponse;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemReader;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;

/** Turns the replies of a PCS or PCCS into the one form that {@link Collateral} has. */
final class CollateralReplies {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(16).build())
          .build();
  private static final byte DER_SEQUENCE = 0x30;

  private CollateralReplies() {}

  /** Cuts the named object out of its envelope untouched, since the signature covers its bytes. */
  static SignedJson signedJson(HttpResponse<byte[]> reply, String field, String... chainHeaders) {
    byte[] envelope = reply.body();
    SignedJson.Builder signed = SignedJson.newBuilder();
    try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), envelope)) {
      parser.nextToken();
      for (String name = parser.nextName(); name != null; name = parser.nextName()) {
        JsonToken value = parser.nextToken();
        int start = (int) parser.currentTokenLocation().getByteOffset();
        parser.skipChildren();
        // Jackson knows no byte offsets in an encoding other than UTF-8.
        if (name.equals(field) && value == JsonToken.START_OBJECT && start > 0) {
          int end = (int) parser.currentTokenLocation().getByteOffset() + 1;
          signed.setBody(ByteString.copyFrom(envelope, start, end - start));
        } else if (name.equals("signature") && value == JsonToken.VALUE_STRING) {
          signed.setSignature(Bytes.wrap(HexFormat.of().parseHex(parser.getString())));
        }
      }
    } catch (JacksonException | IllegalArgumentException e) {
      throw unusable(reply, "malformed JSON", e);
    }
    if (signed.getBody().isEmpty() || signed.getSignature().isEmpty()) {
      throw unusable(reply, "no signed " + field, null);
    }
    return signed.setIssuerChain(issuerChain(reply, chainHeaders)).build();
  }

  /** Decodes the URL-encoded PEM chain in the first of the headers that is present. */
  static ByteString issuerChain(HttpResponse<byte[]> reply, String... headers) {
    String encoded =
        Stream.of(headers)
            .flatMap(header -> reply.headers().firstValue(header).stream())
            .findFirst()
            .orElseThrow(() -> unusable(reply, "no " + headers[0] + " header", null));
    try {
      // This is not a form: a plus sign is Base64, not a space.
      return ByteString.copyFromUtf8(URLDecoder.decode(encoded.replace("+", "%2B"), UTF_8));
    } catch (IllegalArgumentException e) {
      throw unusable(reply, "a malformed " + headers[0] + " header", e);
    }
  }

  /** Converts DER, PEM or hex to DER. It ignores the content type, which a PCCS gets wrong. */
  static ByteString crl(HttpResponse<byte[]> reply) {
    byte[] body = reply.body();
    if (body.length > 0 && body[0] == DER_SEQUENCE) {
      return Bytes.wrap(body);
    }
    String text = new String(body, US_ASCII).strip();
    try (PemReader reader = new PemReader(new StringReader(text))) {
      PemObject pem = reader.readPemObject();
      return Bytes.wrap(pem == null ? HexFormat.of().parseHex(text) : pem.getContent());
    } catch (IOException | IllegalArgumentException | IllegalStateException e) {
      throw unusable(reply, "a CRL that is not DER, PEM or hex", e);
    }
  }

  private static Refusal unusable(HttpResponse<?> reply, String what, @Nullable Throwable cause) {
    return new Refusal(Reason.UNAVAILABLE, reply.uri() + " answered with " + what, cause);
  }
}

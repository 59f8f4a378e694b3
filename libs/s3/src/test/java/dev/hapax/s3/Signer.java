package dev.hapax.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Signs, in version 4, the requests that the AWS SDK would not send. */
final class Signer {
  static final String KEY_ID = "TESTKEY";
  static final String SECRET = "only for these tests";

  private Signer() {}

  /**
   * The target must be escaped and have sorted parameters. The headers' names must be in lower
   * case.
   */
  static String head(String method, String target, String... headers) {
    SortedMap<String, String> signed =
        new TreeMap<>(
            Map.of(
                "host",
                "localhost",
                "x-amz-date",
                stamp(Instant.now()),
                "x-amz-content-sha256",
                "UNSIGNED-PAYLOAD"));
    for (int i = 0; i < headers.length; i += 2) {
      signed.put(headers[i], headers[i + 1]);
    }
    String[] parts = (target + "?").split("\\?", -1);
    String query =
        Stream.of(parts[1].split("&", -1))
            .map(it -> it.isEmpty() || it.contains("=") ? it : it + "=")
            .collect(Collectors.joining("&"));
    String lines =
        signed.entrySet().stream()
            .map(it -> it.getKey() + ":" + it.getValue() + "\n")
            .collect(Collectors.joining());
    String names = String.join(";", signed.keySet());
    String canonical =
        String.join(
            "\n", method, parts[0], query, lines, names, signed.get("x-amz-content-sha256"));
    String stamp = signed.get("x-amz-date");
    String hash = Bytes.hex(Bytes.sha256(ByteString.copyFromUtf8(canonical)));
    String signature =
        sign(stamp, String.join("\n", "AWS4-HMAC-SHA256", stamp, scope(stamp), hash));
    return "%s %s HTTP/1.1\r\n%sauthorization: AWS4-HMAC-SHA256 Credential=%s/%s, SignedHeaders=%s, Signature=%s\r\n\r\n"
        .formatted(
            method, target, lines.replace("\n", "\r\n"), KEY_ID, scope(stamp), names, signature);
  }

  static String stamp(Instant time) {
    return DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'")
        .withZone(ZoneOffset.UTC)
        .format(time);
  }

  static String scope(String stamp) {
    return stamp.substring(0, 8) + "/anywhere/s3/aws4_request";
  }

  static String sign(String stamp, String text) {
    byte[] key = ("AWS4" + SECRET).getBytes(UTF_8);
    for (String step : scope(stamp).split("/", -1)) {
      key = hmac(key, step);
    }
    return HexFormat.of().formatHex(hmac(key, text));
  }

  private static byte[] hmac(byte[] key, String text) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(key, "HmacSHA256"));
      return mac.doFinal(text.getBytes(UTF_8));
    } catch (GeneralSecurityException e) {
      throw new AssertionError(e);
    }
  }
}

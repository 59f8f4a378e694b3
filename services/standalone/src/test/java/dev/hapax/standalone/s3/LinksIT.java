package dev.hapax.standalone.s3;

import static dev.hapax.standalone.fixture.S3.BUCKET;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Reply;
import dev.hapax.standalone.fixture.S3;
import dev.hapax.standalone.fixture.SharedServer;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import software.amazon.awssdk.services.s3.model.CORSRule;
import tools.jackson.databind.json.JsonMapper;

/** A browser's requests reach the real store. Their signatures have their own tests in libs/s3. */
@ExtendWith(SharedServer.class)
class LinksIT {
  @Test
  void aBrowserPostsAFormAndReadsARangeByAPresignedUrl(S3 s3) throws IOException {
    CORSRule rule =
        CORSRule.builder().allowedOrigins("https://app.test").allowedMethods("GET").build();
    s3.sdk().putBucketCors(it -> it.bucket(BUCKET).corsConfiguration(all -> all.corsRules(rule)));
    String host = "Host: files.localhost";
    String origin = "Origin: https://app.test";
    String target;
    try (var presigner = s3.presigner("http://localhost")) {
      target =
          presigner
              .presignGetObject(it ->
                  it.signatureDuration(Duration.ofMinutes(5))
                      .getObjectRequest(get -> get.bucket(BUCKET).key("key")))
              .url()
              .getFile();
    }

    s3.sendUnsigned("POST", "/", form(s3), host, "Content-Type: multipart/form-data; boundary=cut")
        .expect(204);
    s3.sendUnsigned("OPTIONS", target, "", host, origin, "Access-Control-Request-Method: GET")
        .expect(200);
    Reply read = s3.sendUnsigned("GET", target, "", host, origin, "Range: bytes=1-3").expect(206);

    assertThat(read.text()).isEqualTo("ell");
    assertThat(read.header("Access-Control-Allow-Origin")).isEqualTo("https://app.test");
  }

  private static String form(S3 s3) {
    String stamp = S3.stamp(Instant.now());
    Map<String, String> fields =
        new HashMap<>(
            Map.of(
                "key",
                "key",
                "x-amz-algorithm",
                "AWS4-HMAC-SHA256",
                "x-amz-credential",
                s3.keyId() + "/" + S3.scope(stamp),
                "x-amz-date",
                stamp));
    Map<String, Object> policy =
        Map.of(
            "expiration",
            Instant.now().plusSeconds(600).toString(),
            "conditions",
            List.of(fields, Map.of("bucket", BUCKET)));
    String encoded =
        Base64.getEncoder().encodeToString(JsonMapper.shared().writeValueAsBytes(policy));
    fields.putAll(Map.of("policy", encoded, "x-amz-signature", s3.sign(stamp, encoded)));
    String part = "--cut\r\nContent-Disposition: form-data; name=\"%s\"\r\n\r\n%s\r\n";
    var body = new StringBuilder();
    fields.forEach((name, value) -> body.append(part.formatted(name, value)));
    return body + part.formatted("file", "hello") + "--cut--\r\n";
  }
}

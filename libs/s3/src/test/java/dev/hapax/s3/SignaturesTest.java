package dev.hapax.s3;

import static dev.hapax.s3.Reply.assertError;
import static dev.hapax.s3.TestServer.BUCKET;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.json.JsonMapper;

/** Presigned URLs, forms, hosts and CORS. */
class SignaturesTest {
  private static final String KEY = "é +.txt";

  @RegisterExtension final TestServer s3 = new TestServer();

  @Test
  void aPresignedUrlWorksThroughAProxyUntilItExpiresOrIsAltered() throws IOException {
    s3.put(KEY, "hello");
    // The SDK signs the bucket into the host, and this port with it.
    String target = presignedGet("http://localhost:443", Duration.ofMinutes(5));
    String brief = presignedGet("http://localhost", Duration.ofMinutes(2));

    assertThat(s3.sendUnsigned("GET", target, "", "Host: files.localhost").expect(200).text())
        .isEqualTo("hello");
    s3.sendUnsigned("GET", target.replace("%2B", "+"), "", "Host: files.localhost:443").expect(200);
    assertError(
        s3.sendUnsigned("GET", target.replace(".txt", ".tx"), "", "Host: files.localhost"),
        403,
        "SignatureDoesNotMatch");
    assertError(
        s3.sendUnsigned("GET", target, "", "Host: other.localhost"), 403, "SignatureDoesNotMatch");
    assertError(
        s3.sendUnsigned("DELETE", target, "", "Host: files.localhost"),
        403,
        "SignatureDoesNotMatch");
    assertError(
        s3.sendUnsigned("GET", target, "", "Host: files.localhost", "x-amz-copy-source: files/a"),
        403,
        "AccessDenied");
    assertError(
        s3.sendUnsigned(
            "GET",
            target.replace("Headers=host", "Headers=host%3Bhost"),
            "",
            "Host: files.localhost"),
        400,
        "AuthorizationHeaderMalformed");
    s3.sendUnsigned("GET", brief, "", "Host: files.localhost").expect(200);
    s3.skip(Duration.ofMinutes(3));
    assertError(s3.sendUnsigned("GET", brief, "", "Host: files.localhost"), 403, "AccessDenied");
  }

  @Test
  void aVersion2UrlGivesOnlyTheVersionThatItNames() throws Exception {
    s3.put("key", "hello");
    long expires = Instant.now().plusSeconds(600).getEpochSecond();
    String query = "response-content-type=a&versionId=null";
    Mac mac = Mac.getInstance("HmacSHA1");
    mac.init(new SecretKeySpec(Signer.SECRET.getBytes(UTF_8), "HmacSHA1"));
    String signature =
        Base64.getEncoder()
            .encodeToString(
                mac.doFinal(("GET\n\n\n" + expires + "\n/files/key?" + query).getBytes(UTF_8)));
    String target =
        "/files/key?AWSAccessKeyId=%s&Expires=%d&Signature=%s&%s"
            .formatted(Signer.KEY_ID, expires, URLEncoder.encode(signature, UTF_8), query);

    assertThat(s3.sendUnsigned("GET", target, "", "Host: localhost").expect(200).text())
        .isEqualTo("hello");
    assertError(
        s3.sendUnsigned(
            "GET", target.replace("&versionId=", "%26versionId%3D"), "", "Host: localhost"),
        400,
        "InvalidArgument");
    assertError(
        s3.sendUnsigned("GET", target + "&tagging", "", "Host: localhost"),
        403,
        "SignatureDoesNotMatch");
  }

  @Test
  void anOldRequestIsRefused() throws IOException {
    assertError(
        s3.send(
            "GET",
            "/",
            "",
            "x-amz-date",
            Signer.stamp(Instant.now().minus(Duration.ofMinutes(20)))),
        403,
        "RequestTimeTooSkewed");
  }

  @Test
  void aFormStoresOnlyWhatItsPolicyAllows() throws IOException {
    post(Map.of("key", "in/${filename}"), "hello").expect(204);

    s3.assertHolds("in/a.txt", "hello");
    assertError(post(Map.of("key", "${filename}".repeat(100)), "hello"), 400, "KeyTooLongError");
    assertError(post(Map.of("key", "out/a"), "hello"), 403, "AccessDenied");
    assertError(
        post(Map.of("key", "in/a.txt", "Content-Type", "text/html"), "hello"), 403, "AccessDenied");
    assertError(post(Map.of("key", "in/a.txt"), "far too long"), 400, "EntityTooLarge");
    assertError(
        post(Map.of("key", "in/a.txt", "x-amz-signature", "0"), "other"),
        403,
        "SignatureDoesNotMatch");
    s3.assertHolds("in/a.txt", "hello");
  }

  @Test
  void corsRulesDecideWhoseScriptsSeeAnswers() throws IOException {
    s3.put(KEY, "hello");
    s3.sdk()
        .putBucketCors(it ->
            it.bucket(BUCKET)
                .corsConfiguration(all ->
                    all.corsRules(
                        software.amazon.awssdk.services.s3.model.CORSRule.builder()
                            .allowedOrigins("https://*.example.com")
                            .allowedMethods("GET")
                            .exposeHeaders("ETag")
                            .build())));
    String target = presignedGet("http://localhost", Duration.ofMinutes(5));
    String host = "Host: files.localhost";
    String friend = "Origin: https://app.example.com";

    Reply allowed = s3.sendUnsigned("GET", target, "", host, friend).expect(200);
    assertThat(allowed.header("Access-Control-Allow-Origin")).isEqualTo("https://app.example.com");
    assertThat(allowed.header("Access-Control-Expose-Headers")).isEqualTo("ETag");
    assertThat(
            s3.sendUnsigned("GET", target, "", host, "Origin: https://example.org")
                .header("Access-Control-Allow-Origin"))
        .isEmpty();
    s3.sendUnsigned("OPTIONS", target, "", host, friend, "Access-Control-Request-Method: GET")
        .expect(200);
    s3.sendUnsigned("OPTIONS", target, "", host, friend, "Access-Control-Request-Method: PUT")
        .expect(403);
  }

  private String presignedGet(String endpoint, Duration lifetime) {
    try (var presigner = s3.presigner(endpoint)) {
      return presigner
          .presignGetObject(it ->
              it.signatureDuration(lifetime).getObjectRequest(get -> get.bucket(BUCKET).key(KEY)))
          .url()
          .getFile();
    }
  }

  private Reply post(Map<String, String> own, String file) throws IOException {
    String stamp = Signer.stamp(Instant.now());
    Map<String, String> fields =
        new HashMap<>(
            Map.of(
                "x-amz-algorithm",
                "AWS4-HMAC-SHA256",
                "x-amz-credential",
                Signer.KEY_ID + "/" + Signer.scope(stamp),
                "x-amz-date",
                stamp));
    Map<String, Object> policy =
        Map.of(
            "expiration", Instant.now().plusSeconds(600).toString(),
            "conditions",
                List.of(
                    Map.copyOf(fields),
                    Map.of("bucket", BUCKET),
                    List.of("starts-with", "$key", "in/"),
                    List.of("content-length-range", 1, 10)));
    String encoded =
        Base64.getEncoder().encodeToString(JsonMapper.shared().writeValueAsBytes(policy));
    fields.putAll(Map.of("policy", encoded, "x-amz-signature", Signer.sign(stamp, encoded)));
    fields.putAll(own);
    var body = new StringBuilder();
    fields.forEach((name, value) ->
        body.append(
            "--cut\r\nContent-Disposition: form-data; name=\"%s\"\r\n\r\n%s\r\n"
                .formatted(name, value)));
    body.append(
            "--cut\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.txt\"\r\n\r\n")
        .append(file)
        .append("\r\n--cut--\r\n");
    return s3.sendUnsigned(
        "POST",
        "/files",
        body.toString(),
        "Host: localhost",
        "Content-Type: multipart/form-data; boundary=cut");
  }
}

package dev.hapax.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.s3.store.AccessKeys;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.presigner.S3Presigner;
import software.amazon.awssdk.utils.http.SdkHttpUtils;

/**
 * The real server over a {@link MemoryBucket}, for one test. Headers are names and values in turn.
 */
final class TestServer implements AfterEachCallback {
  static final String BUCKET = "files";

  private static final StaticCredentialsProvider CREDENTIALS =
      StaticCredentialsProvider.create(AwsBasicCredentials.create(Signer.KEY_ID, Signer.SECRET));

  private final S3Server server;
  private volatile Duration skipped = Duration.ZERO;
  private S3Client sdk;

  TestServer() {
    var key = new AccessKeys.AccessKey(Signer.SECRET, new MemoryBucket().asStore());
    InstantSource time = () -> Instant.now().plus(skipped);
    server =
        new S3Server(
            new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0),
            Optional.empty(),
            List.of("localhost"),
            id -> Optional.of(key).filter(_ -> id.equals(Signer.KEY_ID)),
            time.withZone(ZoneOffset.UTC),
            (_, _) -> {});
  }

  /** Sets the server's clock ahead. */
  void skip(Duration time) {
    skipped = time;
  }

  /** The client reads none of the settings of whoever runs the tests. */
  S3Client sdk() {
    if (sdk == null) {
      sdk =
          S3Client.builder()
              .endpointOverride(URI.create("http://127.0.0.1:" + server.port()))
              .region(Region.US_EAST_1)
              .credentialsProvider(CREDENTIALS)
              .overrideConfiguration(it -> it.defaultProfileFile(ProfileFile.aggregator().build()))
              .build();
    }
    return sdk;
  }

  S3Presigner presigner(String endpoint) {
    return S3Presigner.builder()
        .endpointOverride(URI.create(endpoint))
        .region(Region.EU_WEST_1)
        .credentialsProvider(CREDENTIALS)
        .build();
  }

  void put(String key, String text) throws IOException {
    send("PUT", pathOf(key), text).expect(200);
  }

  void assertHolds(String key, String text) throws IOException {
    assertThat(send("GET", pathOf(key), "").expect(200).text()).isEqualTo(text);
  }

  Reply send(String method, String target, String body, String... headers) throws IOException {
    return send(method, target, body.getBytes(UTF_8), headers);
  }

  Reply send(String method, String target, byte[] body, String... headers) throws IOException {
    try (RawConnection connection =
        begin(method, target, with(headers, "content-length", Integer.toString(body.length)))) {
      return connection.send(body).reply();
    }
  }

  /** Sends only the signed head. */
  RawConnection begin(String method, String target, String... headers) throws IOException {
    return new RawConnection(server.port()).send(Signer.head(method, target, headers));
  }

  /** Sends the header lines as they are, so a Host line must be among them. */
  Reply sendUnsigned(String method, String target, String body, String... headerLines)
      throws IOException {
    try (var connection = new RawConnection(server.port())) {
      return connection
          .send(
              "%s %s HTTP/1.1\r\n%s\r\nContent-Length: %d\r\n\r\n%s"
                  .formatted(
                      method,
                      target,
                      String.join("\r\n", headerLines),
                      body.getBytes(UTF_8).length,
                      body))
          .reply();
    }
  }

  static String[] with(String[] headers, String... more) {
    return Stream.concat(Stream.of(headers), Stream.of(more)).toArray(String[]::new);
  }

  private static String pathOf(String key) {
    return "/" + BUCKET + "/" + SdkHttpUtils.urlEncodeIgnoreSlashes(key);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    if (sdk != null) {
      sdk.close();
    }
    server.close();
  }
}

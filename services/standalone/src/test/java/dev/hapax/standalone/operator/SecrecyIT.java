package dev.hapax.standalone.operator;

import static dev.hapax.standalone.fixture.Content.KIB;
import static dev.hapax.standalone.fixture.Content.MIB;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Client;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.Folders;
import dev.hapax.standalone.fixture.RawConnection;
import dev.hapax.standalone.fixture.Reply;
import dev.hapax.standalone.fixture.S3;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.StateStores;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.sync.RequestBody;

/** Searches all that an operator can see for what tenants have entrusted to the server. */
class SecrecyIT {
  private static final String PLANTED = "Planted7Qx4Zebra9Kumquat2Vw";
  private static final String VISIBLE_KEY = "a-key-that-the-operator-may-see";

  private static final byte[] CUSTOMER_KEY = Content.random(99, 32);

  /** By place, with one char for each byte. */
  private static final Map<String, String> SEEN = new TreeMap<>();

  private static final List<byte[]> CONTENTS = new ArrayList<>();
  private static String ownToken;
  private static String s3Secret;
  private static String defaultToken;
  private static String adminToken;

  @BeforeAll
  static void plantAndCollect(@TempDir Path home) throws Exception {
    try (Server server = new Server(home).start()) {
      Tenant tenant = server.admin().newTenant();
      ownToken = tenant.token();
      defaultToken = server.variable("tenant.env", "HAPAX_TOKEN");
      adminToken = server.admin().token();
      new Client(server, defaultToken).call("PUT", Tenant.BUCKET).expect(201);
      plant(tenant);
      plantOverS3(S3.of(tenant));
      sendMalformed(tenant);
      server.stop();

      for (Path file : Folders.files(home)) {
        SEEN.put(
            home.relativize(file).toString(), new String(Files.readAllBytes(file), ISO_8859_1));
      }
      // RocksDB may have compressed its files.
      try (var state = new StateStores(server)) {
        SEEN.put(
            "RocksDB",
            state.entriesUnder("state").stream()
                .map(it -> it.key().concat(it.value()).toString(ISO_8859_1))
                .collect(Collectors.joining()));
      }
    }
  }

  @AfterAll
  static void freeMemory() {
    SEEN.clear();
  }

  @Test
  void theSearchFindsWhatIsNotSecret() {
    assertThat(placesWith(VISIBLE_KEY))
        .contains("RocksDB")
        .anyMatch(it -> it.startsWith("data/kafka/"));
    assertThat(placesWith(" INFO ")).contains("data/logs/hapax.log");
    assertThat(placesWith("Hapax is ready")).contains("output.txt");
    assertThat(SEEN.keySet()).anyMatch(it -> it.startsWith("data/blobs/containers/"));
  }

  @Test
  void thePlantedStringIsNowhere() {
    assertNowhere(PLANTED.getBytes(UTF_8));
    assertThat(placesWith(PLANTED.toLowerCase(Locale.ROOT))).isEmpty();
    assertThat(placesWith(PLANTED.toUpperCase(Locale.ROOT))).isEmpty();
  }

  @Test
  void incompressibleContentIsNowhere() {
    assertNowhere(Arrays.copyOfRange(CONTENTS.getLast(), 5000, 5030));
  }

  @ParameterizedTest
  @ValueSource(strings = {"MD5", "SHA-256"})
  void noPlainHashIsAnywhere(String algorithm) throws GeneralSecurityException {
    for (byte[] content : CONTENTS) {
      assertNowhere(MessageDigest.getInstance(algorithm).digest(content));
    }
  }

  @Test
  void tokensAreOnlyInTheirEnvFiles() {
    assertNowhere(HexFormat.of().parseHex(secretOf(ownToken)));
    assertThat(placesWith(secretOf(defaultToken))).containsExactly("data/tenant.env");
    assertThat(placesWith(secretOf(adminToken))).containsExactly("data/admin.env");
  }

  @Test
  void theKeysOfS3AreNowhere() {
    assertNowhere(HexFormat.of().parseHex(s3Secret));
    assertNowhere(CUSTOMER_KEY);
  }

  private static void plant(Tenant tenant) {
    byte[] planted = PLANTED.getBytes(UTF_8);
    CONTENTS.add(planted);
    for (int size : List.of(1000, 100 * KIB, 3 * MIB)) {
      // Compression would leave this much randomness as it is, so only encryption can hide it.
      byte[] content = Content.random(size, size);
      System.arraycopy(planted, 0, content, size / 2, planted.length);
      CONTENTS.add(content);
    }
    for (byte[] content : CONTENTS) {
      tenant
          .put(
              VISIBLE_KEY + content.length,
              content,
              "Content-Type",
              "text/" + PLANTED,
              "X-Hapax-Meta-" + PLANTED,
              PLANTED)
          .expect(201);
      tenant.assertHolds(VISIBLE_KEY + content.length, content);
    }
  }

  private static void plantOverS3(S3 s3) {
    s3Secret = s3.secret();
    for (byte[] content : CONTENTS) {
      String key = "s3-" + content.length;
      s3.sdk()
          .putObject(
              it ->
                  it.bucket(S3.BUCKET)
                      .key(key)
                      .tagging(PLANTED + "=" + PLANTED)
                      .cacheControl(PLANTED)
                      .metadata(Map.of("note", PLANTED))
                      .checksumAlgorithm("SHA256"),
              RequestBody.fromBytes(content));
      s3.assertHolds(key, content);
    }
    s3.send("PUT", "/files/own-key", CONTENTS.getFirst(), S3.customerKey(CUSTOMER_KEY)).expect(200);
    s3.send("PUT", "/files?tagging", "<" + PLANTED).expect(400);
  }

  /** Parsers like to quote what they could not read. */
  private static void sendMalformed(Tenant tenant) throws IOException {
    String metadata = "X-Hapax-Meta-Note: " + PLANTED;
    for (List<String> headerAndBody :
        List.of(
            List.of("Transfer-Encoding: chunked", PLANTED + "\r\n"),
            List.of("Content-Length: 999", PLANTED),
            List.of("Content-Length: " + PLANTED, ""),
            List.of("Content-Length: 0", PLANTED + " " + PLANTED + " " + PLANTED + "\r\n\r\n"),
            List.of("Content-Type: " + PLANTED + "\0", ""),
            List.of("X-Hapax-Meta-" + PLANTED + " \1: x", ""),
            List.of(metadata.repeat(300), ""),
            List.of(PLANTED, ""))) {
      try (RawConnection connection = tenant.connect()) {
        Reply reply =
            connection
                .request("PUT", Tenant.path("malformed"), metadata, headerAndBody.getFirst())
                .send(headerAndBody.getLast())
                .halfClose()
                .reply();
        assertThat(reply.status()).isLessThan(500);
      }
    }
    tenant.call("PUT", Tenant.BUCKET, "{" + PLANTED).expect(400);
  }

  private static void assertNowhere(byte[] secret) {
    String hex = HexFormat.of().formatHex(secret);
    for (String form :
        List.of(
            new String(secret, ISO_8859_1),
            hex,
            hex.toUpperCase(Locale.ROOT),
            Base64.getEncoder().withoutPadding().encodeToString(secret),
            Base64.getUrlEncoder().withoutPadding().encodeToString(secret))) {
      assertThat(placesWith(form)).as("places with a form of %s", hex).isEmpty();
    }
  }

  private static List<String> placesWith(String text) {
    return SEEN.entrySet().stream()
        .filter(it -> it.getValue().contains(text))
        .map(Map.Entry::getKey)
        .toList();
  }

  private static String secretOf(String token) {
    return token.substring(token.lastIndexOf('_') + 1);
  }
}

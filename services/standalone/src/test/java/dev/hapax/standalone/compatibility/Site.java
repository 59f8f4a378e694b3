package dev.hapax.standalone.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.hapax.mount.keys.KeySources;
import dev.hapax.protocol.Bytes;
import dev.hapax.sdk.ClientSettings;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.MountKeys;
import dev.hapax.standalone.fixture.S3;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;

/**
 * A server, and all that its clients keep. Frozen versions have this layout, so it may only grow.
 *
 * <pre>
 * data/               the server's folder
 * share/              its owner's key and shares, which 0.1.0 has in data/recovery
 * config/hapax/NAME/  a tenant's profile
 * access/NAME.env     a key for REST and S3: a profile's, or a limited one of the default tenant
 * mounts/NAME/        a backing folder; its outer key is NAME.key, or else the default profile's
 * default.export      that profile's key
 * parts.txt           for each unfinished upload of that profile: bucket, key, id, size and ETag
 * measurement.txt     of the enclave that stored it all
 * inventory.txt       what the server answered then
 * </pre>
 */
record Site(Path home, Server server) {
  static final String DEFAULT = "default";

  /** An object of this name is under {@link #customerKey}. */
  static final String CUSTOMER_KEYED = "customer-keyed";

  /** Years later every job is due at once, and would change the data before it has been read. */
  static final List<String> NO_JOBS =
      List.of("--gc-every=0", "--scrub-every=0", "--lifecycle-every=0", "--checkpoint-every=0");

  Site(Path home) {
    this(home, new Server(home));
  }

  static String[] flags(String... more) {
    return Stream.concat(NO_JOBS.stream(), Stream.of(more)).toArray(String[]::new);
  }

  static String[] customerKey() {
    return S3.customerKey("a customer's key of 32 bytes ...".getBytes(UTF_8));
  }

  static String sha256(byte[] content) {
    return Bytes.hex(Bytes.sha256(ByteString.copyFrom(content)));
  }

  List<String> names(String folder) throws IOException {
    try (Stream<Path> entries = Files.list(home.resolve(folder))) {
      return entries.map(it -> it.getFileName().toString().replace(".env", "")).sorted().toList();
    }
  }

  List<String> profiles() throws IOException {
    return names("config/hapax");
  }

  ClientSettings settings(String profile) {
    ClientSettings saved =
        ClientSettings.from(
            Map.of("XDG_CONFIG_HOME", home.resolve("config").toString(), "HAPAX_PROFILE", profile));
    // The port is a new one, and what was saved holds only for the old one.
    return saved
        .with("HAPAX_URL", server.url().toString())
        .with("HAPAX_TOKEN", saved.get("HAPAX_TOKEN").orElseThrow())
        .with("HAPAX_ALLOW_SIMULATED", "true");
  }

  HapaxClient client(String profile) {
    return new HapaxClient(settings(profile));
  }

  S3 access(String name) throws IOException {
    var key = new Properties();
    key.load(new StringReader(Files.readString(home.resolve("access/" + name + ".env"))));
    return S3.of(
        new Tenant(server, key.getProperty("HAPAX_TOKEN")),
        key.getProperty("AWS_ACCESS_KEY_ID"),
        key.getProperty("AWS_SECRET_ACCESS_KEY"));
  }

  KeySources mountKeys() {
    return new KeySources(
        () -> new MountKeys(settings(DEFAULT)),
        () -> {
          throw new AssertionError("no sample has a KMIP key");
        });
  }

  String outerKeyOf(String mount) {
    Path file = home.resolve(mount + ".key");
    return Files.exists(file) ? "file:" + file : "profile";
  }
}

package dev.hapax.standalone.sdk;

import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.Content.random;
import static dev.hapax.standalone.fixture.SdkSettings.assertFails;
import static dev.hapax.standalone.fixture.SdkSettings.read;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.VerifierSettings;
import dev.hapax.protocol.Armor;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.chunkkeys.KeyGroup;
import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.ClientSettings;
import dev.hapax.sdk.Content;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.KeyGroups;
import dev.hapax.sdk.PutOptions;
import dev.hapax.sdk.chunkkeys.KeyManagerLink;
import dev.hapax.sdk.chunkkeys.KeyManagers;
import dev.hapax.sdk.transport.Rest;
import dev.hapax.sdk.transport.Retries;
import dev.hapax.sdk.trust.Keystore;
import dev.hapax.sdk.trust.ServerTrust;
import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Relay;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/**
 * Three of four key managers. Four zones, each behind a relay that can fail, stand in for four
 * servers.
 */
@ExtendWith(SharedServer.class)
class KeyManagersIT {
  private static final double BLOWUP = 1.1;
  private static final List<String> NAMES = List.of("a", "b", "c", "d");

  @TempDir Path config;
  private final List<Relay> relays = new ArrayList<>();
  private final List<Tenant> tenants = new ArrayList<>();

  @AfterEach
  void closeRelays() throws IOException {
    for (Relay relay : relays) {
      relay.close();
    }
  }

  @Test
  void anyThreeGiveTheSameKeysAndTwoGiveNone(Admin admin) throws IOException {
    ClientSettings settings = withGroup(admin, "{'policy':'exact'}");
    byte[] content = random(1, 2 * MIB);
    try (var hapax = new HapaxClient(settings)) {
      hapax.createBucket("b", BucketMode.CLIENT_ENCRYPTED);
      hapax.put("b", "k", Content.ofBytes(content), PutOptions.NONE);
    }
    long stored = admin.settledBytes();
    for (Relay down : relays) {
      down.cutAfter(0);
      try (var hapax = new HapaxClient(settings)) {
        hapax.put("b", "k", Content.ofBytes(content), PutOptions.NONE);
      }
      down.mend();
    }
    assertThat(admin.settledBytes() - stored).isLessThan(content.length / 20);

    relays.get(0).cutAfter(0);
    relays.get(2).cutAfter(0);
    try (var hapax = new HapaxClient(settings)) {
      assertFails(
          "unavailable",
          "need 3 key managers; a: ",
          () -> hapax.put("b", "k", Content.ofBytes(content), PutOptions.NONE));
      relays.forEach(it -> it.cutAfter(0));
      assertThat(read(hapax, "b", "k")).as("a download needs none").isEqualTo(content);
    }
  }

  @Test
  void savingsStayWithinTheBlowupAfterOneReturnsWithStaleCounters(Admin admin) throws IOException {
    ClientSettings settings =
        withGroup(admin, "{'policy':'tuned','blowup':" + BLOWUP + ",'sketchWidth':65536}");
    var random = new Random(1);
    Map<Integer, Integer> writes = new HashMap<>();
    Map<ByteString, Integer> keys = new HashMap<>();
    // All are up; one is down; it is back; and then it makes up the quorum.
    for (int down : List.of(-1, 0, -1, 3)) {
      relays.forEach(Relay::mend);
      if (down >= 0) {
        relays.get(down).cutAfter(0);
      }
      try (KeyManagers managers = managersOf(settings)) {
        for (int batch = 0; batch < 25; batch++) {
          // Zipf-like: a few chunks are in every batch.
          List<Integer> chunks =
              random
                  .doubles(400)
                  .mapToInt(it -> (int) Math.pow(5000, it))
                  .distinct()
                  .boxed()
                  .toList();
          chunks.forEach(chunk -> writes.merge(chunk, 1, Integer::sum));
          managers
              .keysFor(chunks.stream().map(it -> Bytes.sha256(Bytes.ofInt(it))).toList(), true)
              .forEach(key -> keys.merge(key, 1, Integer::sum));
        }
      }
    }
    assertThat((double) keys.size() / writes.size()).isBetween(1.03, BLOWUP);
    assertThat(Collections.max(keys.values()))
        .as("the most frequent chunk hides")
        .isLessThan(Collections.max(writes.values()) * 3 / 4);
  }

  @Test
  void uploadsGoOnWhenOneFailsMidwayInATunedZone(Admin admin) throws IOException {
    byte[] content = random(2, 6 * MIB);
    List<String> notices = new CopyOnWriteArrayList<>();
    try (var hapax =
        new HapaxClient(
            withGroup(admin, "{'policy':'tuned','sketchWidth':65536}").withNotices(notices::add))) {
      hapax.createBucket("b", BucketMode.CLIENT_ENCRYPTED);
      hapax.put("b", "first", Content.ofBytes(random(3, MIB)), PutOptions.NONE);
      relays.get(1).cutAfter(relays.get(1).bytesSent() + 3000);
      hapax.put("b", "k", Content.ofBytes(content), PutOptions.NONE);
      assertThat(read(hapax, "b", "k")).isEqualTo(content);
    }
    assertThat(notices).anyMatch(it -> it.contains("key manager b is left out"));
  }

  private KeyManagers managersOf(ClientSettings settings) throws IOException {
    KeyGroup group =
        Armor.decode(
            Format.KEY_GROUP,
            Files.readString(Path.of(settings.get("HAPAX_KEY_GROUP").orElseThrow())),
            KeyGroup.parser());
    List<KeyManagerLink> links = new ArrayList<>();
    for (int i = 0; i < NAMES.size(); i++) {
      URI url = URI.create(relays.get(i).url());
      var keystore = new Keystore(settings.folder().resolveSibling(NAMES.get(i)));
      var trust =
          new ServerTrust(
              keystore.pinsOf(url),
              VerifierSettings.read(Map.of(), true),
              Optional.empty(),
              List.of(),
              _ -> {});
      links.add(
          new KeyManagerLink(
              NAMES.get(i),
              new Rest(url, tenants.get(i).token(), Optional.empty()),
              trust,
              keystore,
              new KeyManagerLink.Requirements(
                  ByteString.EMPTY, Bytes.wrap(Format.KEY_GROUP.encode(group)))));
    }
    return new KeyManagers(links, Optional.of(group.getRoster()), new Retries(0, _ -> {}));
  }

  private ClientSettings withGroup(Admin admin, String privacy) throws IOException {
    for (String name : NAMES) {
      relays.add(new Relay(admin.server()));
      tenants.add(admin.newTenant(admin.newZone(privacy)));
      Files.writeString(
          Files.createDirectories(config.resolve("hapax").resolve(name)).resolve("settings.env"),
          "HAPAX_URL=%s%nHAPAX_TOKEN=%s%nHAPAX_ALLOW_SIMULATED=true%n"
              .formatted(relays.getLast().url(), tenants.getLast().token()));
    }
    ClientSettings settings = SdkSettings.keyed(tenants.getFirst(), config);
    Path group = Files.writeString(config.resolve("group"), KeyGroups.form(settings, NAMES, 3));
    return settings
        .with("HAPAX_KEY_GROUP", group.toString())
        .with("HAPAX_KEY_MANAGERS", String.join(", ", NAMES));
  }
}

package dev.hapax.sdk.trust;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.client.ClientKey;
import dev.hapax.protocol.client.ClusterPin;
import dev.hapax.protocol.client.KeyExport;
import dev.hapax.protocol.client.SharedKey;
import dev.hapax.protocol.keys.KeyRef;
import dev.hapax.protocol.keys.Mode;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A host names the keys of a bucket, in order to be sent one that opens something else. */
class TenantKeyringTest {
  private static final ByteString CLUSTER = Bytes.random(32);
  private static final ByteString TENANT = Bytes.randomId();
  private static final ClientKey OF_FIRST_RELEASE =
      Keystore.generate().toBuilder().setSecret(Bytes.random(Key.BYTES)).build();
  private static final KeyRef LEGACY = KeySet.Entry.legacy(OF_FIRST_RELEASE).ref();

  @TempDir Path profile;
  private TenantKeyring keyring;

  @BeforeEach
  void keepKey() {
    new Keystore(profile).storeIfAbsent(OF_FIRST_RELEASE);
    keyring = keyringOf(CLUSTER, TENANT);
  }

  @Test
  void aKeyIsSentOnlyForItsOwnClusterTenantModeAndName() {
    KeySet.Entry key = keyring.next(Mode.SEALED, "b").current();
    List<KeyRef> named = List.of(key.ref());

    assertThat(key.sessionKey())
        .isNotIn(OF_FIRST_RELEASE.getSecret(), OF_FIRST_RELEASE.getRecipeSecret());
    assertThat(keyring.open(Mode.SEALED, "b", named).current()).isEqualTo(key);
    List<Runnable> elsewhere =
        List.of(
            () -> keyringOf(Bytes.random(32), TENANT).open(Mode.SEALED, "b", named),
            () -> keyringOf(CLUSTER, Bytes.randomId()).open(Mode.SEALED, "b", named),
            () -> keyring.open(Mode.VOLUME, "b", named),
            () -> keyring.open(Mode.SEALED, "other", named));
    elsewhere.forEach(it -> assertThatThrownBy(it::run).hasMessageContaining("does not have"));
  }

  @Test
  void theSecretOfTheFirstReleaseGoesToNoFurtherCluster() {
    KeyRef current = keyring.next(Mode.SEALED, "b").current().ref();
    var _ =
        keyring.open(
            Mode.SEALED,
            "b",
            List.of(current, KeyRef.newBuilder().setId(Bytes.randomId()).build()));

    assertThatThrownBy(() -> keyring.open(Mode.SEALED, "b", List.of(current, LEGACY)))
        .hasMessageContaining("--legacy-key");
    for (KeyRef asked : List.of(LEGACY, KeyRef.getDefaultInstance())) {
      assertThatThrownBy(() -> keyring.open(Mode.SEALED, "old", List.of(asked)))
          .hasMessageContaining("--legacy-key");
    }

    keyring.tenant().pins().pin(Bytes.randomId(), Optional.empty());
    keyring.tenant().accept("old", Mode.SEALED, /* legacyKey= */ true);
    KeySet accepted = keyring.open(Mode.SEALED, "old", List.of(LEGACY));
    assertThat(accepted.sessionKeys()).containsExactly(OF_FIRST_RELEASE.getSecret());
    assertThatThrownBy(() -> keyring.share(accepted)).hasMessageContaining("rotate-key");
  }

  @Test
  void aKeyThatARotationHasRetiredOpensNoHeaderAgain() {
    KeyRef old = keyring.next(Mode.SEALED, "b").current().ref();
    var _ = keyring.open(Mode.SEALED, "b", List.of(old));
    KeySet rotated = keyring.next(Mode.SEALED, "b");
    List<KeyRef> both = List.of(rotated.current().ref(), old);
    assertThat(keyring.open(Mode.SEALED, "b", both).keys()).hasSize(2);

    keyring.pinAsOnlyKey(rotated);

    assertThat(keyring.open(Mode.SEALED, "b", both).keys()).isEqualTo(rotated.keys());
  }

  @Test
  void aKeyWithoutASaltOpensOnlyABucketWhoseModeIsPinned() {
    keyring.tenant().pins().pin(Bytes.randomId(), Optional.empty());
    keyring.tenant().accept("old", Mode.SEALED, /* legacyKey= */ true);

    // As a sealed one, a client-encrypted bucket's content would reach the enclave.
    assertThatThrownBy(() -> keyring.open(Mode.SEALED, "encrypted", List.of(LEGACY)))
        .hasMessageContaining("does not prove its mode");
  }

  @Test
  void aSaltWithoutItsKeysIdMovesNoPin() {
    KeyRef madeUp = KeyRef.newBuilder().setSalt(ByteString.fromHex("ff".repeat(16))).build();

    assertThatThrownBy(() -> keyring.open(Mode.SEALED, "b", List.of(madeUp)))
        .hasMessageContaining("does not have");
    assertThat(keyring.tenant().modeOf("b")).isEmpty();
  }

  @Test
  void theKeyOfADeletedBucketIsNotUsedAgainEvenAfterAGatewayOne() {
    KeySet shared = keyring.next(Mode.SEALED, "b");
    keyring.pinAsOnlyKey(shared);
    keyring.tenant().pinDeleted(Mode.SEALED, "b");
    assertThat(keyring.tenant().modeOf("b")).isEmpty();
    keyring.tenant().pinMode("b", Mode.GATEWAY);

    assertThatThrownBy(() -> keyring.open(Mode.SEALED, "b", List.of(shared.current().ref())))
        .hasMessageContaining("older key");
    KeySet again = keyring.next(Mode.SEALED, "b");
    assertThat(keyring.open(Mode.SEALED, "b", List.of(again.current().ref()))).isEqualTo(again);
  }

  @Test
  void aFreshExportOrShareBringsARotationToAnotherMachineAndAStaleOneUndoesNone(
      @TempDir Path others) {
    Keystore own = keyring.keystore();
    Pins.importCluster(profile, ClusterPin.newBuilder().setClusterId(CLUSTER).build());
    keyring.tenant().pins().pin(Bytes.randomId(), Optional.empty());
    KeySet old = keyring.next(Mode.SEALED, "b");
    keyring.pinAsOnlyKey(old);
    KeyExport staleExport = own.transfer().export(OF_FIRST_RELEASE);
    SharedKey staleShare = keyring.share(old);
    KeySet rotated = keyring.next(Mode.SEALED, "b");
    keyring.pinAsOnlyKey(rotated);
    var laptop = new Keystore(others.resolve("laptop"));
    var colleague = new Keystore(others.resolve("colleague"));

    List.of(staleExport, own.transfer().export(OF_FIRST_RELEASE), staleExport)
        .forEach(laptop.transfer()::importAll);
    List.of(staleShare, keyring.share(rotated), staleShare)
        .forEach(it -> colleague.transfer().importShare(it, _ -> {}));

    assertThat(List.of(own, laptop, colleague))
        .allMatch(it -> it.hasSeenPast(old) && !it.hasSeenPast(rotated));
  }

  @Test
  void noOrderOrMadeUpSaltInAListingKeepsTheLeaversKeyInUse() {
    KeyRef old = keyring.next(Mode.SEALED, "b").current().ref();
    var _ = keyring.open(Mode.SEALED, "b", List.of(old));
    KeySet rotated = keyring.next(Mode.SEALED, "b");
    KeyRef current = rotated.current().ref();
    keyring.pinCurrent(rotated);

    KeyRef disguised = old.toBuilder().setSalt(ByteString.fromHex("ff".repeat(16))).build();
    assertThatThrownBy(() -> keyring.open(Mode.SEALED, "b", List.of(disguised, old)))
        .hasMessageContaining("older key");
    KeySet shuffled = keyring.open(Mode.SEALED, "b", List.of(current, old, current));
    keyring.pinAsOnlyKey(rotated);
    assertThat(keyring.keystore().hasSeenPast(shuffled)).isTrue();
  }

  @Test
  void aShareNeitherBlocksRotationNorChangesAPinnedMode() {
    Pins.importCluster(profile, ClusterPin.newBuilder().setClusterId(CLUSTER).build());
    keyring.tenant().pins().pin(Bytes.randomId(), Optional.empty());
    keyring.tenant().pinMode("b", Mode.CLIENT_ENCRYPTED);
    SharedKey share = keyring.share(keyring.next(Mode.SEALED, "b"));
    ByteString last = ByteString.fromHex("ff".repeat(16));
    KeyTransfer transfer = keyring.keystore().transfer();

    for (SharedKey.Builder bad :
        List.of(
            share.toBuilder().setOldestSalt(last),
            share.toBuilder().setKeys(0, share.getKeys(0).toBuilder().setSalt(last)))) {
      assertThatThrownBy(() -> transfer.importShare(bad.build(), _ -> {}))
          .hasMessageContaining("malformed");
    }
    assertThatThrownBy(() -> transfer.importShare(share, _ -> {}))
        .hasMessageContaining("pinned as client-encrypted");
  }

  @Test
  void anExportIsRefusedWhereItsUrlHasLedToAnotherCluster(@TempDir Path other) {
    URI url = URI.create("http://127.0.0.1:1");
    var fresh = new Keystore(other);
    keyring
        .keystore()
        .pinsOf(url)
        .pinCluster(ClusterPin.newBuilder().setClusterId(CLUSTER).build());
    fresh.pinsOf(url).pinCluster(ClusterPin.newBuilder().setClusterId(Bytes.random(32)).build());

    assertThatThrownBy(() ->
            fresh.transfer().importAll(keyring.keystore().transfer().export(OF_FIRST_RELEASE)))
        .hasMessageContaining("into a new profile");
    assertThat(fresh.key()).isEmpty();
  }

  private TenantKeyring keyringOf(ByteString cluster, ByteString tenant) {
    var keystore = new Keystore(profile);
    Pins pins = keystore.pinsOf(URI.create("http://127.0.0.1:1"));
    return new TenantKeyring(
        keystore, new PinnedTenant(pins, pins.tenant(cluster, tenant), "token"));
  }
}

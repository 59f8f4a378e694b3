package dev.hapax.enclave.hostile;

import static dev.hapax.enclave.rig.ClaimingClient.claimOf;
import static dev.hapax.enclave.rig.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Signatures;
import dev.hapax.enclave.rig.ClaimingClient;
import dev.hapax.enclave.rig.HostCollection;
import dev.hapax.enclave.rig.HostUpload;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.protocol.PrivacySettings;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.encrypted.Claim;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.ClientEncryptionSettings;
import dev.hapax.protocol.keys.KeyPair;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a claim obtains, with a client that lies and a host that helps it. */
class ClaimsTest {
  private static final List<ByteString> CHUNKS = ClaimingClient.chunks(1);

  private final MemoryHost host = new MemoryHost(1, 64);
  private final ByteString zone = host.enclaves.newZone(Samples.exact());
  private final ByteString sharing =
      host.enclaves.newZone(
          Samples.exact(), ClientEncryptionSettings.newBuilder().setCrossTenantClaims(true));

  @Test
  void aTenantSendsEachChunkOnce() {
    var client = new ClaimingClient(host, zone);
    client.put(CHUNKS.subList(0, 9));
    assertThat(client.wanted).hasSize(9);
    Recipe second = client.put(CHUNKS);
    assertThat(client.wanted).containsExactly(9);
    assertThat(client.get(second)).isEqualTo(CHUNKS);
  }

  @Test
  void anotherTenantIsAskedForAllOfItAndItIsStoredOnce() {
    new ClaimingClient(host, zone).put(CHUNKS);
    long stored = host.segmentBytes();
    var other = new ClaimingClient(host, zone);
    Recipe recipe = other.put(CHUNKS);
    assertThat(other.wanted).hasSameSizeAs(CHUNKS);
    assertThat(host.segmentBytes() - stored).isLessThan(1000);
    assertThat(other.get(recipe)).isEqualTo(CHUNKS);
  }

  @Test
  void anUploadIsWrittenEvenIfAnotherTenantHasIt() {
    new ClaimingClient(host, zone).put(CHUNKS);
    long written = host.writtenBytes;
    new ClaimingClient(host, zone).put(CHUNKS);
    assertThat(host.writtenBytes).isEqualTo(2 * written);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anIdWithoutItsBytesObtainsNothing(boolean crossTenantClaims) {
    ByteString where = crossTenantClaims ? sharing : zone;
    new ClaimingClient(host, where).put(CHUNKS);
    var thief = new ClaimingClient(host, where);
    try (HostUpload upload = thief.session.begin(thief.name)) {
      Window window = thief.claim(upload, claimOf(CHUNKS));
      assertRefused(Reason.INVALID, () -> upload.store(window));
      assertThat(thief.ask(upload, window)).hasSameSizeAs(CHUNKS);
      assertRefused(Reason.INVALID, () -> upload.storeSupplied(window));
      assertRefused(Reason.INVALID, () -> upload.reopen(window));
      assertRefused(Reason.INVALID, () -> upload.sealOnly(window, List.of()));
      assertRefused(Reason.INVALID, upload::finish);
    }
    var again = new ClaimingClient(host, thief.name);
    again.put(CHUNKS);
    assertThat(again.wanted).as("the attempt left no right").hasSameSizeAs(CHUNKS);
  }

  @Test
  void garbageUnderAnotherChunksIdHarmsNoLaterUpload() {
    var liar = new ClaimingClient(host, sharing);
    try (HostUpload upload = liar.session.begin(liar.name)) {
      Window window = liar.claim(upload, claimOf(CHUNKS.subList(0, 1)));
      liar.ask(upload, window);
      assertThatThrownBy(() -> liar.supply(upload, window, Samples.flip(CHUNKS.getFirst(), 5)))
          .hasMessageContaining("not the one that was claimed");
      assertRefused(Reason.INVALID, () -> upload.storeSupplied(window));
    }
    var honest = new ClaimingClient(host, sharing);
    assertThat(honest.get(honest.put(honest.provenClaimOf(CHUNKS), CHUNKS))).isEqualTo(CHUNKS);
    assertThat(honest.wanted).hasSameSizeAs(CHUNKS);
  }

  @Test
  void aProofMatchesAnotherTenantsChunksOnlyWhereTheZoneAllows() {
    new ClaimingClient(host, sharing).put(CHUNKS);
    var other = new ClaimingClient(host, sharing);
    Recipe recipe = other.put(other.provenClaimOf(CHUNKS), CHUNKS);
    assertThat(other.wanted).isEmpty();
    assertThat(other.get(recipe)).isEqualTo(CHUNKS);
    assertRefused(Reason.FORBIDDEN, () -> new ClaimingClient(host, zone).provenClaimOf(CHUNKS));
  }

  @Test
  void aProofHoldsForItsOwnChunksSessionAndTenantOnly() {
    var owner = new ClaimingClient(host, sharing);
    Claim.Builder owners = owner.provenClaimOf(CHUNKS);

    var otherIds = new ClaimingClient(host, sharing);
    Claim.Builder changed =
        otherIds.provenClaimOf(ClaimingClient.chunks(2)).setIds(owners.getIds());
    assertRefused(Reason.FORBIDDEN, () -> otherIds.put(changed, CHUNKS));
    assertRefused(Reason.FORBIDDEN, () -> new ClaimingClient(host, owner.name).put(owners, CHUNKS));

    // A key of its own, which no prover holds, under a real pass's tag.
    var forger = new ClaimingClient(host, owner.name);
    KeyPair own = Signatures.generate();
    Claim.Builder forged =
        owners
            .clone()
            .setProof(
                Signatures.sign(
                    own.getPrivateKey(),
                    "ownership",
                    forger.session.channel.transcript(),
                    owners.getIds()));
    forged.getPassBuilder().setPublicKey(own.getPublicKey());
    assertRefused(Reason.FORBIDDEN, () -> forger.put(forged, CHUNKS));
  }

  @Test
  void aGatewayChunkIsNoCiphertext() {
    ObjectName gateway = host.newName(sharing);
    ByteString plain = CHUNKS.getFirst().substring(0, 10_000);
    host.put(gateway, plain);
    var client =
        new ClaimingClient(host, gateway.toBuilder().setMode(Mode.CLIENT_ENCRYPTED).build());
    client.put(client.provenClaimOf(List.of(plain)), List.of(plain));
    assertThat(client.wanted).containsExactly(0);
  }

  @Test
  void whereTheShardCountsNoClaimMatchesAndInATunedZoneAllDo() {
    var counted =
        new ClaimingClient(host, host.enclaves.newZone(PrivacySettings.estimated(15, 1000)));
    counted.put(CHUNKS);
    counted.put(CHUNKS);
    assertThat(counted.wanted).hasSameSizeAs(CHUNKS);

    var tuned = new ClaimingClient(host, host.enclaves.newZone(PrivacySettings.tuned(2, 1000)));
    tuned.put(CHUNKS);
    for (int i = 0; i < 20; i++) {
      tuned.put(CHUNKS);
      assertThat(tuned.wanted).as("the key manager makes the copies").isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSupplyAcrossTheEndOfAnEpochTellsNothingOfOtherTenants(boolean tuned) {
    ByteString where =
        host.enclaves.newZone(
            tuned ? PrivacySettings.tuned(2, 1000) : Samples.epochs(1_000_000, 1_000_000));
    new ClaimingClient(host, where).put(CHUNKS.subList(0, 5));
    var guesser = new ClaimingClient(host, where);
    try (HostUpload upload = guesser.session.begin(guesser.name)) {
      Window window = guesser.claim(upload, claimOf(CHUNKS));
      List<Integer> wanted = guesser.ask(upload, window);
      host.shards.getFirst().rotate(where);
      wanted.forEach(place -> guesser.supply(upload, window, CHUNKS.get(place)));
      upload.seal(window, upload.storeSupplied(window));
      assertThat(guesser.get(guesser.finish(upload))).isEqualTo(CHUNKS);
    }
    guesser.put(CHUNKS);
    assertThat(guesser.wanted).as("the same for those that the other has").isEmpty();
  }

  @Test
  void aRightToSkipGoesWithItsSendersLastObject() {
    var keeper = new ClaimingClient(host, zone);
    var leaver = new ClaimingClient(host, zone);
    leaver.put(CHUNKS);
    Recipe kept = keeper.put(CHUNKS);
    var collection = new HostCollection(host, zone);
    collection.open();
    collection.mark(keeper.name, kept);
    collection.sweepAndCompact();

    assertThat(keeper.get(kept)).isEqualTo(CHUNKS);
    keeper.put(CHUNKS);
    assertThat(keeper.wanted).isEmpty();
    leaver.put(CHUNKS);
    assertThat(leaver.wanted).hasSameSizeAs(CHUNKS);
  }

  @Test
  void whatIsCollectedAfterItsClaimIsAskedFor() {
    var client = new ClaimingClient(host, zone);
    client.put(CHUNKS);
    try (HostUpload upload = client.session.begin(client.name)) {
      Window window = client.claim(upload, claimOf(CHUNKS));
      client.complete(upload, window, CHUNKS);
      assertThat(client.wanted).isEmpty();
      var collection = new HostCollection(host, zone);
      collection.open();
      collection.sweepAndCompact();

      client.complete(upload, upload.reopen(window), CHUNKS);
      assertThat(client.wanted).hasSameSizeAs(CHUNKS);
      assertThat(client.get(client.finish(upload))).isEqualTo(CHUNKS);
    }
  }

  @Test
  void aClientCannotStoreMuchUnderASmallSize() {
    Claim.Builder claim = claimOf(CHUNKS);
    claim.getStripsBuilderList().forEach(strip -> strip.setLength(10_000));
    assertThatThrownBy(() -> new ClaimingClient(host, zone).put(claim, CHUNKS))
        .hasMessageContaining("more than twice the size");
  }

  @Test
  void aSessionServesOneMode() {
    var client = new ClaimingClient(host, zone);
    assertRefused(
        Reason.FORBIDDEN,
        () -> client.session.begin(client.name.toBuilder().setMode(Mode.SEALED).build()));
    assertRefused(Reason.FORBIDDEN, () -> host.begin(client.name));
  }
}

package dev.hapax.enclave.hostile;

import static dev.hapax.enclave.rig.KeyClient.queryFor;
import static dev.hapax.enclave.rig.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.session.Memberships;
import dev.hapax.crypto.Aead;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.Signatures;
import dev.hapax.enclave.rig.KeyClient;
import dev.hapax.enclave.rig.KeyedEnclaves;
import dev.hapax.enclave.rig.KeymgrCaller;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.enclave.rig.Tap;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.ReleaseKeys;
import dev.hapax.protocol.calls.SealedRoot;
import dev.hapax.protocol.calls.ServeKeys;
import dev.hapax.protocol.chunkkeys.Entry;
import dev.hapax.protocol.chunkkeys.KeyAnswer;
import dev.hapax.protocol.chunkkeys.Masked;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.ClientEncryptionSettings;
import dev.hapax.protocol.keys.KeyPair;
import dev.hapax.protocol.keys.MemberProof;
import dev.hapax.protocol.keys.Role;
import dev.hapax.protocol.keys.RootSecret;
import dev.hapax.protocol.keys.ZoneSecret;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ChunkKeysTest {
  private final KeyedEnclaves cluster = new KeyedEnclaves();
  private final ByteString zone = cluster.newZone(Samples.exact());
  private final KeyClient client = KeyClient.in(cluster, zone);

  @Test
  void aZonesTenantsGetTheSameSeedsFromAnyReplicaAndNoOtherZoneDoes() {
    KeyAnswer seeds = client.ask(queryFor(1, 5));
    assertThat(Bytes.split(seeds.getShares(), Key.BYTES)).hasSize(5).doesNotHaveDuplicates();
    assertThat(KeyClient.in(cluster, zone).ask(queryFor(1, 5))).isEqualTo(seeds);
    assertThat(KeyClient.in(cluster, cluster.newZone(Samples.exact())).ask(queryFor(1, 5)))
        .isNotEqualTo(seeds);
    client.prepareMasks();
    assertThat(client.ask(queryFor(1, 5))).isEqualTo(seeds);
    client.keymgr = cluster.twin(Tap.NONE).keymgr();
    assertThat(client.ask(queryFor(1, 5))).isEqualTo(seeds);
  }

  @Test
  void theRootKeyWithoutTheOperatorsCredentialGivesOtherSeeds() {
    KeyAnswer seeds = client.ask(queryFor(1, 1));
    ByteString tenant = client.relayed.getTenantId();
    Aead seal = cluster.platform.sealingKey().derive("root seal").aead();
    ByteString guess = ByteString.copyFromUtf8("another credential");
    RootSecret recovered =
        seal
            .decrypt(Format.SEALED_ROOT, RootSecret.parser(), cluster.created.getSealed().getBox())
            .toBuilder()
            .setIngestCredentialHash(Bytes.sha256(guess))
            .build();
    Enclave owners = cluster.start(Role.KEYMGR, cluster.platform);
    Calls.LOAD_ROOT.invoke(
        owners,
        SealedRoot.newBuilder()
            .setBox(seal.encrypt(Format.SEALED_ROOT, recovered.toByteArray()))
            .build());

    assertRefused(
        Reason.FORBIDDEN,
        () ->
            new KeyClient(
                cluster.keymgr(),
                KeyClient.relayFor(cluster, tenant, "c").setIngestCredential(guess)));
    var there =
        new KeyClient(owners, KeyClient.relayFor(cluster, tenant, "c").setIngestCredential(guess));
    there.enter(Entry.newBuilder());
    assertThat(there.ask(queryFor(1, 1))).isNotEqualTo(seeds);
  }

  @Test
  void noOtherRoleIsGivenTheZonesSubSecret() {
    for (Role role : List.of(Role.INGEST, Role.DEDUP)) {
      KeymgrCaller caller = KeymgrCaller.greet(cluster.keymgr());
      caller.show(caller.proofAs(role, cluster.platform).build());
      ZoneSecret released =
          caller.ask(ReleaseKeys.newBuilder().setZone(cluster.wrappedKey(zone))).getZone();
      assertThat(released.getExchangeKey()).isNotEmpty();
      assertThat(released.getSubSecret()).isEmpty();
    }
    KeymgrCaller prover = KeymgrCaller.greet(cluster.keymgr());
    assertRefused(
        Reason.INVALID, () -> prover.show(prover.proofAs(Role.PROVER, cluster.platform).build()));
  }

  @Test
  void aRevokedClientIsRefusedEvenThroughAHostThatHasNotHeard() {
    var other =
        new KeyClient(
            cluster.keymgr(), KeyClient.relayFor(cluster, client.relayed.getTenantId(), "other"));
    other.enter(Entry.newBuilder());
    KeyAnswer seeds = other.ask(queryFor(1, 1));
    other.relayed.setRevocations(1);
    assertThat(other.send(other.seal(queryFor(1, 1))))
        .isEqualTo(Masked.newBuilder().setVersion(1).build());

    assertThat(client.send(client.seal(queryFor(1, 1))).getCiphertext()).isEmpty();
    client.useNewNonce(1);
    assertRefused(Reason.FORBIDDEN, () -> client.ask(queryFor(1, 1)));

    other.enter(Entry.newBuilder());
    assertThat(other.ask(queryFor(1, 1))).as("the keys themselves stay").isEqualTo(seeds);
  }

  @Test
  void aBatchIsNotReplayedChangedOrPassedOffAsAnothers() {
    Masked batch = client.seal(queryFor(1, 1));
    assertRefused(
        Reason.FORBIDDEN,
        () ->
            client.send(
                batch.toBuilder().setCiphertext(Samples.flip(batch.getCiphertext(), 4)).build()));
    Masked answer = client.send(batch);
    assertRefused(Reason.UNAVAILABLE, () -> client.send(batch));

    client.keymgr = cluster.twin(Tap.NONE).keymgr();
    assertThat(client.send(batch).getNonce())
        .as("another enclave's masks")
        .isNotEqualTo(answer.getNonce());
    client.relayed.setClient("someone else");
    assertRefused(Reason.FORBIDDEN, () -> client.ask(queryFor(1, 1)));
  }

  @Test
  void theIndexForgetsItsOldestNonceAndTheClientGoesOn() {
    KeyAnswer seeds = client.ask(queryFor(1, 1));
    ServeKeys withKeys = client.relayed.build();
    client.relayed.clearZone().clearTenant();
    assertThat(client.ask(queryFor(1, 1))).isEqualTo(seeds);
    KeyClient crowd = KeyClient.in(cluster, zone);
    for (int i = 0; i < 4096; i++) {
      crowd.useNewNonce(0);
      crowd.send(crowd.seal(queryFor(1, 1)));
    }
    assertRefused(Reason.KEYS_NEEDED, () -> client.ask(queryFor(1, 1)));
    client.relayed.mergeFrom(withKeys);
    assertThat(client.ask(queryFor(1, 1))).isEqualTo(seeds);
  }

  @Test
  void aClientGetsTheZonesRateAndATenantEightTimesThat() {
    ByteString tenant =
        cluster.newTenant(
            cluster.newZone(
                Samples.exact(), ClientEncryptionSettings.newBuilder().setKeysPerSecond(100)));
    List<KeyClient> clients =
        IntStream.range(0, 20)
            .mapToObj(i ->
                new KeyClient(cluster.keymgr(), KeyClient.relayFor(cluster, tenant, "key " + i)))
            .toList();
    clients.forEach(it -> it.enter(Entry.newBuilder()));
    assertThat(keysInAMinute(clients.subList(0, 1), 0)).isBetween(6000, 6200);
    assertThat(keysInAMinute(clients, 100_000)).isBetween(48_000, 49_000);
  }

  @Test
  void aPrivateZoneGivesKeysToItsMembersOnly() {
    KeyPair signer = Signatures.generate();
    ByteString privateZone = cluster.newZone(Samples.exact(), signer.getPublicKey());
    var member =
        new KeyClient(
            cluster.keymgr(), KeyClient.relayFor(cluster, cluster.newTenant(privateZone), "c"));
    ByteString key = Bytes.random(Key.BYTES);
    assertRefused(
        Reason.FORBIDDEN,
        () -> member.enter(Entry.newBuilder().setMember(MemberProof.newBuilder().setSecret(key))));
    member.enter(
        Entry.newBuilder()
            .setMember(
                MemberProof.newBuilder()
                    .setSecret(key)
                    .setMembership(
                        Memberships.sign(
                            signer.getPrivateKey(), privateZone, Memberships.keyId(Key.of(key))))));
    assertThat(member.ask(queryFor(1, 1)).getShares()).hasSize(Key.BYTES);
  }

  private static int keysInAMinute(List<KeyClient> clients, long from) {
    int keys = 0;
    for (long now = from; now <= from + 60_000; now += 1000) {
      for (KeyClient asking : clients) {
        asking.relayed.setNowMillis(now);
        try {
          while (true) {
            asking.send(asking.seal(queryFor(1, 100)));
            keys += 100;
          }
        } catch (Refusal refusal) {
          assertThat(refusal.reason()).isEqualTo(Reason.RATE_LIMITED);
        }
      }
    }
    return keys;
  }
}

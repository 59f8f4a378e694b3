package dev.hapax.enclave.hostile;

import static dev.hapax.enclave.rig.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.hapax.attestation.Platform;
import dev.hapax.attestation.session.ClusterCharter;
import dev.hapax.crypto.Signatures;
import dev.hapax.enclave.rig.KeyedEnclaves;
import dev.hapax.enclave.rig.KeymgrCaller;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.calls.None;
import dev.hapax.protocol.calls.ReleaseKeys;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Approval;
import dev.hapax.protocol.keys.AttestationDocuments;
import dev.hapax.protocol.keys.Evidence;
import dev.hapax.protocol.keys.KeyRelease;
import dev.hapax.protocol.keys.Proof;
import dev.hapax.protocol.keys.Role;
import dev.hapax.protocol.keys.WrappedKey;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A host tries to get keys out of keymgr. */
class KeyReleaseTest {
  private final KeyedEnclaves cluster = new KeyedEnclaves();
  private final WrappedKey zone = cluster.wrappedKey(cluster.newZone(Samples.exact()));
  private final WrappedKey tenant = cluster.wrappedKey(cluster.newTenant(zone.getId()));

  @Test
  void keymgrsOwnProofSentBackGetsNothing() {
    KeymgrCaller host = KeymgrCaller.greet(cluster.keymgr());
    assertRefused(Reason.FORBIDDEN, () -> host.show(host.proof()));
    assertRefused(Reason.NO_SUCH_HANDLE, () -> host.ask(ReleaseKeys.newBuilder()));
    assertThat(admitted(Role.KEYMGR).ask(ReleaseKeys.newBuilder()).getRoot().getRootKeys(0))
        .isEqualTo(cluster.rootKey());
  }

  @Test
  void evidenceHoldsForOneSessionAndOneRole() {
    KeymgrCaller one = KeymgrCaller.greet(cluster.keymgr());
    Proof.Builder proof = one.proofAs(Role.DEDUP, cluster.platform);
    assertRefused(Reason.FORBIDDEN, () -> KeymgrCaller.greet(cluster.keymgr()).show(proof.build()));
    assertRefused(Reason.FORBIDDEN, () -> one.show(proof.setRole(Role.KEYMGR).build()));
    Evidence described =
        Calls.DESCRIBE.invoke(cluster.keymgr(), None.getDefaultInstance()).getEvidence();
    for (Evidence free : List.of(described, cluster.created.getEvidence())) {
      assertRefused(
          Reason.FORBIDDEN,
          () -> KeymgrCaller.greet(cluster.keymgr()).show(proof.setEvidence(free).build()));
    }
  }

  @Test
  void anotherBuildNeedsThisOwnersApprovalOfItForThisCluster() {
    Platform build = KeyedEnclaves.newBuild();
    ByteString measurement = build.measurement();
    ByteString owner = cluster.owners.owner().getPrivateKey();
    ClusterCharter sameOwner =
        ClusterCharter.parse(
            KeyedEnclaves.createRoot(cluster.keymgr(), cluster.owners).getRecovery().getCharter());
    Approval ofAnotherBuild = cluster.charter.approve(owner, Bytes.random(32));
    for (Role role : List.of(Role.DEDUP, Role.INGEST, Role.KEYMGR)) {
      Enclave member = cluster.start(role, build);
      for (Approval wrong :
          List.of(
              Approval.getDefaultInstance(),
              cluster.charter.approve(Signatures.generate().getPrivateKey(), measurement),
              sameOwner.approve(owner, measurement),
              ofAnotherBuild,
              ofAnotherBuild.toBuilder().setMeasurement(measurement).build())) {
        assertRefused(Reason.FORBIDDEN, () -> join(member, wrong));
      }
      long session = join(member, cluster.charter.approve(owner, measurement));
      cluster.release(member, ReleaseKeys.newBuilder().setSession(session).setZone(zone));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"INGEST", "KEYMGR"})
  void ingestAndAReplicaNeedTheCredential(Role role) {
    Enclave member = cluster.start(role, cluster.platform);
    for (ByteString wrong :
        List.of(
            ByteString.EMPTY,
            Samples.flip(KeyedEnclaves.CREDENTIAL, 0),
            Bytes.sha256(KeyedEnclaves.CREDENTIAL))) {
      assertRefused(
          Reason.FORBIDDEN,
          () -> cluster.join(member, cluster.joining().setIngestCredential(wrong)));
    }
    assertThat(join(member, Approval.getDefaultInstance())).isNotZero();
  }

  @Test
  void aRoleGetsItsOwnKeysAndNoOthers() {
    KeymgrCaller dedup = admitted(Role.DEDUP);
    assertRefused(
        Reason.FORBIDDEN,
        () -> dedup.ask(ReleaseKeys.newBuilder().setZone(zone).setTenant(tenant)));
    assertRefused(Reason.DAMAGED, () -> dedup.ask(ReleaseKeys.newBuilder().setZone(tenant)));
    KeyRelease forDedup = dedup.ask(ReleaseKeys.newBuilder().setZone(zone));
    assertThat(fieldsOf(forDedup)).containsExactlyInAnyOrder("zone", "endorsement");
    assertThat(fieldsOf(forDedup.getZone()))
        .containsExactlyInAnyOrder("zone_descriptor", "epoch_key", "exchange_key", "data_keys");
    assertRefused(Reason.DAMAGED, () -> dedup.ask(ReleaseKeys.newBuilder()));
    assertThat(fieldsOf(admitted(Role.INGEST).ask(ReleaseKeys.newBuilder())))
        .containsExactlyInAnyOrder("checkpoint_keys", "endorsement");

    KeyRelease forIngest =
        admitted(Role.INGEST).ask(ReleaseKeys.newBuilder().setZone(zone).setTenant(tenant));
    assertThat(fieldsOf(forIngest)).containsExactlyInAnyOrder("zone", "tenant", "endorsement");
    assertThat(fieldsOf(forIngest.getZone()))
        .containsExactlyInAnyOrder(
            "zone_descriptor", "fingerprint_key", "data_keys", "exchange_key");
  }

  @Test
  void aReleaseOpensOnceAndOnlyInItsMember() {
    Enclave member = cluster.start(Role.DEDUP, cluster.platform);
    long session = cluster.join(member, cluster.joining());
    Frame keys =
        Calls.RELEASE_KEYS.invoke(
            cluster.keymgr(), ReleaseKeys.newBuilder().setSession(session).setZone(zone).build());
    assertRefused(Reason.DAMAGED, () -> Calls.ACCEPT_KEYS.invoke(cluster.dedup(), keys));
    Calls.ACCEPT_KEYS.invoke(member, keys);
    assertRefused(Reason.DAMAGED, () -> Calls.ACCEPT_KEYS.invoke(member, keys));
  }

  private long join(Enclave member, Approval approval) {
    return cluster.join(
        member,
        cluster
            .joining()
            .setIngestCredential(KeyedEnclaves.CREDENTIAL)
            .setDocuments(AttestationDocuments.newBuilder().setApproval(approval)));
  }

  private KeymgrCaller admitted(Role role) {
    KeymgrCaller caller = KeymgrCaller.greet(cluster.keymgr());
    caller.show(caller.proofAs(role, cluster.platform).build());
    return caller;
  }

  private static List<String> fieldsOf(Message message) {
    return message.getAllFields().keySet().stream().map(FieldDescriptor::getName).toList();
  }
}

package dev.hapax.enclave.hostile;

import static dev.hapax.enclave.rig.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.Platform;
import dev.hapax.attestation.session.ClusterCharter;
import dev.hapax.attestation.session.Memberships;
import dev.hapax.attestation.session.OwnerKeys;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.Signatures;
import dev.hapax.enclave.rig.KeyClient;
import dev.hapax.enclave.rig.KeyedEnclaves;
import dev.hapax.enclave.rig.KeymgrCaller;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.enclave.rig.SealedClient;
import dev.hapax.enclave.rig.Tap;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.calls.CreatedRoot;
import dev.hapax.protocol.calls.Owners;
import dev.hapax.protocol.calls.ReleaseKeys;
import dev.hapax.protocol.calls.RotateRoot;
import dev.hapax.protocol.calls.SealedRoot;
import dev.hapax.protocol.chunkkeys.Entry;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Amendment;
import dev.hapax.protocol.keys.Approval;
import dev.hapax.protocol.keys.AttestationDocuments;
import dev.hapax.protocol.keys.CharterTerms;
import dev.hapax.protocol.keys.KeyPair;
import dev.hapax.protocol.keys.MemberProof;
import dev.hapax.protocol.keys.Recovery;
import dev.hapax.protocol.keys.Role;
import java.util.List;
import org.junit.jupiter.api.Test;

/** After a breach, a host tries to go on with what the owner has withdrawn or replaced. */
class AmendmentTest {
  private final MemoryHost host = new MemoryHost(1, 0);
  private final KeyedEnclaves cluster = host.enclaves;
  private final ByteString ownerKey = cluster.owners.owner().getPrivateKey();
  private final Platform broken = KeyedEnclaves.newBuild();
  private final Approval approval = cluster.charter.approve(ownerKey, broken.measurement());

  @Test
  void aWithdrawnBuildGetsNoKeyNotEvenInASessionThatItHad() {
    Enclave replica = cluster.start(Role.KEYMGR, broken);
    long session = join(replica);

    amend(cluster.charter.amend(ownerKey, terms().addWithdrawnBuilds(broken.measurement())));

    assertRefused(
        Reason.NO_SUCH_HANDLE,
        () -> cluster.release(replica, ReleaseKeys.newBuilder().setSession(session)));
    for (Role role : List.of(Role.KEYMGR, Role.INGEST, Role.DEDUP)) {
      assertThatThrownBy(() -> join(cluster.start(role, broken))).hasMessageContaining("withdrawn");
    }
    cluster.joinBoth();
  }

  @Test
  void aReplicaGetsTheAmendmentsWithTheRootKeyOrNeither() {
    Recovery amended =
        amend(cluster.charter.amend(ownerKey, terms().addWithdrawnBuilds(broken.measurement())));
    KeymgrCaller caller = KeymgrCaller.greet(cluster.keymgr());
    caller.show(caller.proofAs(Role.KEYMGR, cluster.platform).build());
    assertThat(caller.ask(ReleaseKeys.newBuilder()).hasRoot()).isFalse();

    Enclave replica = cluster.start(Role.KEYMGR, cluster.platform);
    cluster.release(replica, ReleaseKeys.newBuilder().setSession(join(replica)));

    assertThat(KeymgrCaller.greet(replica).proof().getAmendmentsList())
        .isEqualTo(amended.getAmendmentsList());
  }

  @Test
  void onlyTheOwnerAmendsOnlyForwardsAndNotInTheWithdrawnBuild() {
    List<Amendment> first = cluster.charter.amend(ownerKey, terms());
    ByteString stranger = Signatures.generate().getPrivateKey();

    assertRefused(Reason.FORBIDDEN, () -> amend(cluster.charter.amend(stranger, terms())));
    assertRefused(
        Reason.INVALID,
        () ->
            amend(
                cluster.charter.amend(
                    ownerKey, terms().addWithdrawnBuilds(cluster.platform.measurement()))));
    assertRefused(
        Reason.INVALID, () -> amend(cluster.charter.amend(ownerKey, terms().setThreshold(4))));
    amend(first);
    assertRefused(Reason.CONFLICT, () -> amend(first));
  }

  @Test
  void anOwnerFromWhomAWithdrawalWasHiddenDoesNotUndoIt() {
    amend(cluster.charter.amend(ownerKey, terms().addWithdrawnBuilds(broken.measurement())));
    ClusterCharter shown = cluster.charter.updatedBy(cluster.charter.amend(ownerKey, terms()));

    assertThatThrownBy(() -> amend(shown.amend(ownerKey, terms())))
        .hasMessageContaining("undoes a withdrawal");
  }

  @Test
  void aReplacedOwnerKeyApprovesAndAmendsNothing() {
    OwnerKeys next = OwnerKeys.generate(1, 1);
    ClusterCharter replaced = ClusterCharter.of(amend(replacementBy(next)));
    ClusterCharter ofThief = cluster.charter.updatedBy(cluster.charter.amend(ownerKey, terms()));

    assertThatThrownBy(() -> join(cluster.start(Role.DEDUP, broken)))
        .hasMessageContaining("not approved");
    assertRefused(Reason.CONFLICT, () -> amend(ofThief.amend(ownerKey, terms())));
    assertRefused(Reason.FORBIDDEN, () -> amend(replacementBy(OwnerKeys.generate(1, 1))));
    assertRefused(
        Reason.FORBIDDEN, () -> amend(replaced.amend(ownerKey, replaced.terms().toBuilder())));

    amend(
        replaced.amend(
            next.owner().getPrivateKey(),
            replaced.terms().toBuilder().addKeptBuilds(broken.measurement())));
    assertThat(join(cluster.start(Role.DEDUP, broken))).isNotZero();
  }

  @Test
  void onlyTheNewHoldersRecoverTheNewRootAndNotWithoutSeeingTheAmendment() {
    OwnerKeys next = OwnerKeys.generate(1, 2);
    Recovery recovery = amend(replacementBy(next));
    Recovery hidden = recovery.toBuilder().clearAmendments().build();
    Enclave locked = cluster.start(Role.KEYMGR, KeyedEnclaves.newBuild());

    assertRefused(Reason.DAMAGED, () -> KeymgrCaller.openShare(recovery, cluster.owners, 1));
    assertRefused(Reason.DAMAGED, () -> KeymgrCaller.openShare(hidden, next, 1));
    assertThat(
            KeymgrCaller.greet(locked).submit(recovery, KeymgrCaller.openShare(recovery, next, 2)))
        .isZero();
    assertThat(KeymgrCaller.greet(locked).proof().getCharter())
        .isEqualTo(cluster.charter.encoded());
  }

  @Test
  void aLaterRootWithoutTheAmendmentDoesNotReplaceIt() {
    Enclave fork = cluster.twin(Tap.NONE).keymgr();
    SealedRoot later = cluster.created.getSealed();
    for (int rotations = 0; rotations < 2; rotations++) {
      later = Calls.ROTATE_ROOT.invoke(fork, RotateRoot.getDefaultInstance()).getSealed();
      Calls.LOAD_ROOT.invoke(fork, later);
    }
    SealedRoot forked = later;
    amend(cluster.charter.amend(ownerKey, terms().addWithdrawnBuilds(broken.measurement())));

    assertRefused(Reason.FORBIDDEN, () -> Calls.LOAD_ROOT.invoke(cluster.keymgr(), forked));
  }

  @Test
  void aWithdrawnMemberIsRefusedByKeymgrAndByIngest() {
    KeyPair signer = Signatures.generate();
    ByteString zone = cluster.newZone(Samples.exact(), signer.getPublicKey());
    ByteString tenant = cluster.newTenant(zone);
    ByteString key = Bytes.random(Key.BYTES);
    ByteString keyId = Memberships.keyId(Key.of(key));
    ByteString membership = Memberships.sign(signer.getPrivateKey(), zone, keyId);
    new SealedClient(host, tenant).hello(key, membership);

    amend(
        cluster.charter.amend(
            ownerKey,
            terms()
                .addWithdrawnMembers(
                    CharterTerms.Member.newBuilder().setZoneId(zone).setKeyId(keyId))));
    cluster.joinBoth();

    assertThatThrownBy(() -> new SealedClient(host, tenant).hello(key, membership))
        .hasMessageContaining("withdrawn");
    var ofKeymgr = new KeyClient(cluster.keymgr(), KeyClient.relayFor(cluster, tenant, "c"));
    MemberProof.Builder proof = MemberProof.newBuilder().setSecret(key).setMembership(membership);
    assertThatThrownBy(() -> ofKeymgr.enter(Entry.newBuilder().setMember(proof)))
        .hasMessageContaining("withdrawn");
  }

  private CharterTerms.Builder terms() {
    return cluster.charter.terms().toBuilder();
  }

  private List<Amendment> replacementBy(OwnerKeys next) {
    Owners owners = next.publicPart();
    return cluster.charter.amend(
        ownerKey,
        CharterTerms.newBuilder()
            .setOwnerKey(owners.getOwnerKey())
            .addAllShareHolders(owners.getShareHoldersList())
            .setThreshold(owners.getThreshold()));
  }

  private Recovery amend(List<Amendment> amendments) {
    CreatedRoot root =
        Calls.ROTATE_ROOT.invoke(
            cluster.keymgr(), RotateRoot.newBuilder().addAllAmendments(amendments).build());
    Calls.LOAD_ROOT.invoke(cluster.keymgr(), root.getSealed());
    return root.getRecovery();
  }

  private long join(Enclave member) {
    return cluster.join(
        member,
        cluster
            .joining()
            .setIngestCredential(KeyedEnclaves.CREDENTIAL)
            .setDocuments(AttestationDocuments.newBuilder().setApproval(approval)));
  }
}

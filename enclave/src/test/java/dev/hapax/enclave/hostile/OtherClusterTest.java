package dev.hapax.enclave.hostile;

import static dev.hapax.enclave.rig.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.EvidenceVerifier;
import dev.hapax.attestation.dcap.TcbStatus;
import dev.hapax.attestation.dcap.VerifiedQuote;
import dev.hapax.attestation.session.ClusterCharter;
import dev.hapax.attestation.session.Sessions;
import dev.hapax.crypto.Channel;
import dev.hapax.crypto.Handshake;
import dev.hapax.crypto.Signatures;
import dev.hapax.enclave.rig.KeyedEnclaves;
import dev.hapax.enclave.rig.KeymgrCaller;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.enclave.rig.SealedClient;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.calls.ReleaseKeys;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Approval;
import dev.hapax.protocol.keys.AttestationDocuments;
import dev.hapax.protocol.keys.KeyPair;
import dev.hapax.protocol.keys.KeyRelease;
import dev.hapax.protocol.keys.Proof;
import dev.hapax.protocol.keys.Role;
import dev.hapax.protocol.keys.WrappedKey;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** A host runs a second cluster of the same build, and passes it off as the first. */
class OtherClusterTest {
  private final MemoryHost real = new MemoryHost(1, 0);
  private final KeyedEnclaves cluster = real.enclaves;
  private final MemoryHost other = new MemoryHost(cluster.neighbour(), 1, 0);

  @Test
  void aMemberJoinsOnlyTheClusterThatItNamesAndStaysInIt() {
    Enclave member = cluster.start(Role.DEDUP, cluster.platform);
    assertRefused(Reason.FORBIDDEN, () -> other.enclaves.join(member, cluster.joining()));
    cluster.join(member, cluster.joining());
    assertRefused(Reason.FORBIDDEN, () -> other.enclaves.join(member, other.enclaves.joining()));
  }

  @Test
  void aMemberTakesNoReplayedCharterAndSignature() {
    Proof replayed = KeymgrCaller.greet(cluster.keymgr()).proof();
    Enclave member = cluster.start(Role.DEDUP, cluster.platform);
    Frame greeting = Calls.START_SESSION.invoke(member, cluster.joining().build());
    Handshake.Response response = Sessions.respond(Sessions.Kind.KEYMGR, greeting.getBytes());
    Proof proof =
        Sessions.prove(
                cluster.platform,
                response.channel(),
                Role.KEYMGR,
                AttestationDocuments.getDefaultInstance())
            .setCharter(replayed.getCharter())
            .setSignature(replayed.getSignature())
            .build();
    assertRefused(
        Reason.FORBIDDEN,
        () ->
            Calls.CONFIRM_SESSION.invoke(
                member, Frame.newBuilder().setBytes(Sessions.reply(response, proof)).build()));
    assertThat(cluster.join(member, cluster.joining())).isNotZero();
  }

  @Test
  void keymgrKeepsItsRootAndOpensNoOtherClustersKeys() {
    assertRefused(
        Reason.INVALID,
        () -> Calls.LOAD_ROOT.invoke(cluster.keymgr(), other.enclaves.created.getSealed()));
    WrappedKey zone = cluster.wrappedKey(cluster.newZone(Samples.exact()));
    assertRefused(Reason.DAMAGED, () -> Calls.CREATE_TENANT.invoke(other.enclaves.keymgr(), zone));
    assertThat(Calls.CREATE_TENANT.invoke(cluster.keymgr(), zone).getZoneId())
        .isEqualTo(zone.getId());
  }

  @Test
  void aClientTakesNoReplayedCharterAndEndorsement() {
    SealedClient honest = connect(real);
    SealedClient fooled = connect(other);
    Proof.Builder endorsed =
        fooled.proof.toBuilder()
            .setCharter(honest.proof.getCharter())
            .setEndorsement(honest.proof.getEndorsement());
    for (Proof proof :
        List.of(
            fooled.proof,
            endorsed.build(),
            endorsed.setMemberKey(honest.proof.getMemberKey()).build(),
            honest.proof)) {
      assertRefused(
          Reason.FORBIDDEN,
          () -> cluster.charter.requireMember(fooled.channel, Role.INGEST, proof));
    }
    cluster.charter.requireMember(honest.channel, Role.INGEST, honest.proof);
  }

  @Test
  void aDedupEndorsementDoesNotPassForIngests() {
    Channel channel = connect(other).channel;
    assertRefused(
        Reason.FORBIDDEN,
        () -> cluster.charter.requireMember(channel, Role.INGEST, endorsedAs(Role.DEDUP, channel)));
    cluster.charter.requireMember(channel, Role.INGEST, endorsedAs(Role.INGEST, channel));
  }

  @Test
  void aClientOfAnSgxClusterTakesOnlyTheFirstOrAnApprovedBuild() {
    ClusterCharter sgx =
        ClusterCharter.parse(
            Bytes.wrap(
                Format.CHARTER.encode(
                    cluster.charter.fields().toBuilder().setSimulated(false).build())));
    ByteString first = cluster.platform.measurement();
    ByteString build = Bytes.random(32);
    ByteString owner = cluster.owners.owner().getPrivateKey();
    Approval none = Approval.getDefaultInstance();
    assertRefused(Reason.FORBIDDEN, () -> sgx.requireKnownBuild(inSgx(build), none));
    assertRefused(
        Reason.FORBIDDEN,
        () -> sgx.requireKnownBuild(inSgx(build), cluster.charter.approve(owner, build)));
    assertRefused(
        Reason.FORBIDDEN,
        () -> sgx.requireKnownBuild(new EvidenceVerifier.Attested(first, Optional.empty()), none));
    assertRefused(Reason.FORBIDDEN, () -> cluster.charter.requireKnownBuild(inSgx(first), none));
    sgx.requireKnownBuild(inSgx(first), none);
    sgx.requireKnownBuild(inSgx(build), sgx.approve(owner, build));
  }

  private Proof endorsedAs(Role role, Channel client) {
    KeyPair key = Signatures.generate();
    KeymgrCaller member = KeymgrCaller.greet(cluster.keymgr());
    member.show(member.proofAs(role, cluster.platform).setMemberKey(key.getPublicKey()).build());
    KeyRelease release =
        member.ask(
            ReleaseKeys.newBuilder().setZone(cluster.wrappedKey(cluster.newZone(Samples.exact()))));
    return Proof.newBuilder()
        .setMemberKey(key.getPublicKey())
        .setEndorsement(release.getEndorsement())
        .setSignature(ClusterCharter.signSession(key.getPrivateKey(), client, Role.INGEST))
        .build();
  }

  private static EvidenceVerifier.Attested inSgx(ByteString build) {
    var quote =
        new VerifiedQuote(
            build,
            ByteString.EMPTY,
            0,
            0,
            ByteString.EMPTY,
            TcbStatus.named("UpToDate"),
            List.of(),
            Instant.EPOCH);
    return new EvidenceVerifier.Attested(build, Optional.of(quote));
  }

  private static SealedClient connect(MemoryHost host) {
    return new SealedClient(host, host.enclaves.newTenant(host.enclaves.newZone(Samples.exact())));
  }
}

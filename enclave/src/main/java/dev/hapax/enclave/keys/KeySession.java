package dev.hapax.enclave.keys;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.EvidenceVerifier;
import dev.hapax.attestation.Platform;
import dev.hapax.attestation.session.ClusterCharter;
import dev.hapax.attestation.session.Sessions;
import dev.hapax.crypto.Channel;
import dev.hapax.crypto.Handshake;
import dev.hapax.crypto.Signatures;
import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.AcceptedKeys;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.calls.StartSession;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.AttestationDocuments;
import dev.hapax.protocol.keys.CharterTerms;
import dev.hapax.protocol.keys.KeyPair;
import dev.hapax.protocol.keys.KeyRelease;
import dev.hapax.protocol.keys.Proof;
import dev.hapax.protocol.keys.Role;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An enclave's end of its session with keymgr, which makes it a member of the cluster. */
public final class KeySession {
  private record Starting(Handshake handshake, StartSession request) {}

  private final Platform platform;
  private final Role role;
  private final Function<KeyRelease, AcceptedKeys> receiver;
  private final KeyPair memberKey = Signatures.generate();
  private @Nullable Starting starting;
  private @Nullable Channel channel;
  private @Nullable ClusterCharter cluster;
  private ByteString endorsement = ByteString.EMPTY;

  public KeySession(Platform platform, Role role, Function<KeyRelease, AcceptedKeys> receiver) {
    this.platform = platform;
    this.role = role;
    this.receiver = receiver;
  }

  public void register(Dispatcher calls) {
    calls.on(Calls.START_SESSION, this::start);
    calls.on(Calls.CONFIRM_SESSION, this::confirm);
    calls.on(Calls.ACCEPT_KEYS, this::acceptKeys);
  }

  /** Shows a client that this enclave runs the measured code and that keymgr has admitted it. */
  public Proof.Builder proveTo(Channel client, AttestationDocuments documents) {
    return Sessions.prove(platform, client, role, documents)
        .mergeFrom(membership(documents))
        .setSignature(ClusterCharter.signSession(memberKey.getPrivateKey(), client, role));
  }

  /** Returns the latest terms of the charter that this enclave has seen. */
  public synchronized CharterTerms terms() {
    return cluster == null ? CharterTerms.getDefaultInstance() : cluster.terms();
  }

  private synchronized Proof membership(AttestationDocuments documents) {
    if (cluster == null || endorsement.isEmpty()) {
      throw new Refusal(Reason.KEYS_NEEDED, "the enclave has not joined a cluster");
    }
    cluster = cluster.updatedBy(documents.getAmendmentsList());
    return Proof.newBuilder()
        .setCharter(cluster.encoded())
        .addAllAmendments(cluster.amendments().list())
        .setMemberKey(memberKey.getPublicKey())
        .setEndorsement(endorsement)
        .build();
  }

  private synchronized Frame start(StartSession request) {
    Refusal.forbidUnless(
        cluster == null || cluster.id().equals(request.getClusterId()),
        "this enclave already serves another cluster");
    Handshake handshake = Sessions.Kind.KEYMGR.handshake();
    starting = new Starting(handshake, request);
    channel = null;
    return Frame.newBuilder().setBytes(Sessions.greeting(handshake)).build();
  }

  private synchronized Frame confirm(Frame reply) {
    Starting started = starting;
    starting = null;
    if (started == null) {
      throw Refusal.invalid("no session has been started");
    }
    Sessions.UnverifiedSession keymgr = Sessions.complete(started.handshake(), reply.getBytes());
    cluster = check(keymgr.channel(), keymgr.proof(), started.request().getClusterId());
    channel = keymgr.channel();
    Proof proof =
        Sessions.proveToJoin(platform, channel, role, started.request().getDocuments())
            .setMemberKey(memberKey.getPublicKey())
            .setIngestCredential(started.request().getIngestCredential())
            .build();
    return reply.toBuilder().setBytes(channel.send(Format.PROOF.encode(proof))).build();
  }

  private ClusterCharter check(Channel opened, Proof proof, ByteString clusterId) {
    EvidenceVerifier.Attested keymgr =
        platform.verifier().verify(proof.getEvidence(), Sessions.reportData(opened, Role.KEYMGR));
    if (proof.getCharter().isEmpty()) {
      throw Refusal.unavailable("keymgr does not have its root key");
    }
    ClusterCharter charter = ClusterCharter.parse(proof.getCharter(), proof.getAmendmentsList());
    Refusal.forbidUnless(charter.id().equals(clusterId), "keymgr belongs to another cluster");
    if (cluster != null) {
      charter = cluster.updatedBy(proof.getAmendmentsList());
    }
    charter.requireSameKind(platform.simulated());
    charter.requireKnownBuild(keymgr, proof.getApproval());
    charter.requireMember(opened, Role.KEYMGR, proof);
    return charter;
  }

  private synchronized AcceptedKeys acceptKeys(Frame frame) {
    if (channel == null) {
      throw Refusal.invalid("there is no session with keymgr");
    }
    KeyRelease release =
        Format.KEY_RELEASE.decode(channel.receive(frame.getBytes()), KeyRelease.parser());
    endorsement = release.getEndorsement();
    return receiver.apply(release);
  }
}

package dev.hapax.enclave.keys;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.Platform;
import dev.hapax.crypto.Channel;
import dev.hapax.crypto.Handshake;
import dev.hapax.crypto.Signatures;
import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.calls.StartSession;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Charter;
import dev.hapax.protocol.keys.KeyRelease;
import dev.hapax.protocol.keys.KeymgrProof;
import dev.hapax.protocol.keys.MemberProof;
import dev.hapax.protocol.keys.Role;
import org.jspecify.annotations.Nullable;

/** An ingest or dedup enclave's end of its session with keymgr. */
public final class KeySession {
  private record Starting(Handshake handshake, ByteString clusterId, ByteString credential) {}

  private final Platform platform;
  private final Role role;
  private final Keyring keyring;
  private @Nullable Starting starting;
  private @Nullable Channel channel;
  private @Nullable ByteString joinedCluster;

  public KeySession(Platform platform, Role role, Keyring keyring) {
    this.platform = platform;
    this.role = role;
    this.keyring = keyring;
  }

  public void register(Dispatcher calls) {
    calls.on(Calls.START_SESSION, this::start);
    calls.on(Calls.CONFIRM_SESSION, this::confirm);
    calls.accept(Calls.ACCEPT_KEYS, this::acceptKeys);
  }

  private synchronized Frame start(StartSession request) {
    if (joinedCluster != null && !joinedCluster.equals(request.getClusterId())) {
      throw new Refusal(Reason.FORBIDDEN, "this enclave already serves another cluster");
    }
    Handshake handshake = SessionProofs.handshake();
    starting = new Starting(handshake, request.getClusterId(), request.getIngestCredential());
    channel = null;
    return SessionProofs.frame(0, handshake.initiate());
  }

  private synchronized Frame confirm(Frame reply) {
    Starting started = starting;
    starting = null;
    if (started == null) {
      throw Refusal.invalid("no session has been started");
    }
    ByteString bytes = SessionProofs.content(reply);
    Refusal.require(bytes.size() > Handshake.REPLY_BYTES, "keymgr's reply is cut short");
    Channel opened = started.handshake().complete(bytes.substring(0, Handshake.REPLY_BYTES));
    checkKeymgr(opened, bytes.substring(Handshake.REPLY_BYTES), started.clusterId());

    MemberProof proof =
        MemberProof.newBuilder()
            .setRole(role)
            .setIngestCredential(started.credential())
            .setEvidence(platform.attest(SessionProofs.reportData(opened, role)))
            .build();
    joinedCluster = started.clusterId();
    channel = opened;
    return SessionProofs.frame(reply.getSession(), opened.send(Format.MEMBER_PROOF.encode(proof)));
  }

  private void checkKeymgr(Channel opened, ByteString frame, ByteString clusterId) {
    KeymgrProof proof = Format.KEYMGR_PROOF.decode(opened.receive(frame), KeymgrProof.parser());
    ByteString reportData = SessionProofs.reportData(opened, Role.KEYMGR);
    SessionProofs.requireSameCode(platform, proof.getEvidence(), reportData);
    if (!Bytes.sha256(proof.getCharter()).equals(clusterId)) {
      throw new Refusal(Reason.FORBIDDEN, "keymgr belongs to another cluster");
    }
    Charter charter = Format.CHARTER.decode(proof.getCharter(), Charter.parser());
    if (!Signatures.verify(charter.getIdentityKey(), reportData, proof.getSignature())) {
      throw new Refusal(Reason.FORBIDDEN, "keymgr does not hold the cluster's identity key");
    }
  }

  private synchronized void acceptKeys(Frame frame) {
    if (channel == null) {
      throw Refusal.invalid("there is no session with keymgr");
    }
    ByteString release = channel.receive(SessionProofs.content(frame));
    keyring.add(Format.KEY_RELEASE.decode(release, KeyRelease.parser()));
  }
}

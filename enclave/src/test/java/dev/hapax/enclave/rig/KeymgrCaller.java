package dev.hapax.enclave.rig;

import dev.hapax.attestation.Platform;
import dev.hapax.attestation.session.ClusterCharter;
import dev.hapax.attestation.session.OwnerKeys;
import dev.hapax.attestation.session.Sessions;
import dev.hapax.crypto.Channel;
import dev.hapax.crypto.Envelopes;
import dev.hapax.crypto.Handshake;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.calls.Greeting;
import dev.hapax.protocol.calls.ReleaseKeys;
import dev.hapax.protocol.calls.SubmitShare;
import dev.hapax.protocol.keys.AttestationDocuments;
import dev.hapax.protocol.keys.KeyRelease;
import dev.hapax.protocol.keys.Proof;
import dev.hapax.protocol.keys.Recovery;
import dev.hapax.protocol.keys.RecoveryShare;
import dev.hapax.protocol.keys.Role;

/** A session with keymgr whose near end is no enclave: a share holder's, or the host's own. */
public record KeymgrCaller(Enclave keymgr, long session, Channel channel, Proof proof) {
  public static KeymgrCaller greet(Enclave keymgr) {
    Handshake handshake = Sessions.Kind.KEYMGR.handshake();
    Frame reply =
        Calls.ACCEPT_SESSION.invoke(
            keymgr,
            Greeting.newBuilder()
                .setFrame(Frame.newBuilder().setBytes(Sessions.greeting(handshake)))
                .build());
    Sessions.UnverifiedSession reached = Sessions.complete(handshake, reply.getBytes());
    return new KeymgrCaller(keymgr, reply.getSession(), reached.channel(), reached.proof());
  }

  public static RecoveryShare openShare(Recovery recovery, OwnerKeys owners, int number) {
    byte[] value =
        Envelopes.decrypt(
            owners.shareHolders().get(number - 1).getPrivateKey(),
            recovery.getShares(number - 1).getEnvelope(),
            ClusterCharter.of(recovery).shareContext());
    return RecoveryShare.newBuilder().setNumber(number).setValue(Bytes.wrap(value)).build();
  }

  /** Returns how many more shares it takes. */
  public int submit(Recovery recovery, RecoveryShare share) {
    SubmitShare request =
        SubmitShare.newBuilder()
            .setFrame(frame(Format.RECOVERY_SHARE.encode(share)))
            .setRecovery(recovery)
            .setIngestCredentialHash(Bytes.sha256(KeyedEnclaves.CREDENTIAL))
            .build();
    return Calls.SUBMIT_SHARE.invoke(keymgr, request).getCount();
  }

  /** What a member would say. Only on a simulated platform can a caller write it. */
  public Proof.Builder proofAs(Role role, Platform platform) {
    return Sessions.proveToJoin(platform, channel, role, AttestationDocuments.getDefaultInstance())
        .setIngestCredential(KeyedEnclaves.CREDENTIAL);
  }

  public void show(Proof own) {
    Calls.ADMIT_SESSION.invoke(keymgr, frame(Format.PROOF.encode(own)));
  }

  public KeyRelease ask(ReleaseKeys.Builder keys) {
    Frame frame = Calls.RELEASE_KEYS.invoke(keymgr, keys.setSession(session).build());
    return Format.KEY_RELEASE.decode(channel.receive(frame.getBytes()), KeyRelease.parser());
  }

  private Frame frame(byte[] message) {
    return Frame.newBuilder().setSession(session).setBytes(channel.send(message)).build();
  }
}

package dev.hapax.attestation.session;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.Platform;
import dev.hapax.crypto.Channel;
import dev.hapax.crypto.Handshake;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.keys.AttestationDocuments;
import dev.hapax.protocol.keys.Proof;
import dev.hapax.protocol.keys.Role;
import java.util.Locale;

/** The handshake of an attested session, and what evidence and signatures in it are bound to. */
public final class Sessions {
  /** The prologue keeps a handshake for one purpose from completing as the other. */
  public enum Kind {
    KEYMGR,
    CLIENT,
    CHUNK_KEYS;

    public Handshake handshake() {
      return new Handshake("hapax " + name().toLowerCase(Locale.ROOT) + " session 1");
    }
  }

  /** An initiator's channel, and the responder's proof, which has not been checked yet. */
  public record UnverifiedSession(Channel channel, Proof proof) {}

  private Sessions() {}

  public static ByteString greeting(Handshake handshake) {
    return versioned(handshake.initiate());
  }

  public static Handshake.Response respond(Kind kind, ByteString greeting) {
    return kind.handshake().respond(Format.HANDSHAKE.body(greeting));
  }

  /** Returns the handshake's reply, followed by the responder's proof as the first frame. */
  public static ByteString reply(Handshake.Response response, Proof proof) {
    return versioned(response.reply().concat(response.channel().send(Format.PROOF.encode(proof))));
  }

  public static UnverifiedSession complete(Handshake handshake, ByteString reply) {
    ByteString bytes = Format.HANDSHAKE.body(reply);
    Refusal.require(bytes.size() > Handshake.REPLY_BYTES, "the handshake's reply is cut short");
    Channel channel = handshake.complete(bytes.substring(0, Handshake.REPLY_BYTES));
    return new UnverifiedSession(
        channel,
        Format.PROOF.decode(
            channel.receive(bytes.substring(Handshake.REPLY_BYTES)), Proof.parser()));
  }

  /** Returns what a responder vouches for: the transcript, then a hash that names its role. */
  public static ByteString reportData(Channel channel, Role speaker) {
    return reportData(channel.transcript(), "role " + speaker.getNumber());
  }

  /**
   * Returns what an enclave vouches for when it asks for keys. A replica has keymgr's own role. If
   * this equalled a responder's data, a host could send keymgr's evidence back and get the root
   * key.
   */
  public static ByteString joinReportData(Channel channel, Role joiner) {
    return reportData(channel.transcript(), "join as role " + joiner.getNumber());
  }

  /** Returns what keymgr vouches for when it has made a root key. */
  public static ByteString initReportData(ByteString clusterId) {
    return reportData(clusterId, "init");
  }

  /** Returns what a prover vouches for when it has made its key. */
  public static ByteString proverReportData(ByteString publicKey) {
    return reportData(Bytes.sha256(publicKey), "prover");
  }

  /** Makes a responder's proof of its code. A member of a cluster then adds its signature. */
  public static Proof.Builder prove(
      Platform platform, Channel channel, Role role, AttestationDocuments documents) {
    return proof(platform, reportData(channel, role), role, documents);
  }

  /** Makes the proof of its code that an initiator sends to keymgr. */
  public static Proof.Builder proveToJoin(
      Platform platform, Channel channel, Role role, AttestationDocuments documents) {
    return proof(platform, joinReportData(channel, role), role, documents);
  }

  private static Proof.Builder proof(
      Platform platform, ByteString reportData, Role role, AttestationDocuments documents) {
    return Proof.newBuilder()
        .setRole(role)
        .setEvidence(platform.attest(reportData, documents.getCollateral()))
        .setApproval(documents.getApproval());
  }

  private static ByteString reportData(ByteString hash, String meaning) {
    return hash.concat(Bytes.sha256(ByteString.copyFromUtf8("hapax " + meaning)));
  }

  private static ByteString versioned(ByteString bytes) {
    return Bytes.wrap(Format.HANDSHAKE.header()).concat(bytes);
  }
}

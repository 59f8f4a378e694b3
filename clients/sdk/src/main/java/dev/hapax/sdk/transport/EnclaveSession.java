package dev.hapax.sdk.transport;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.EvidenceVerifier;
import dev.hapax.attestation.dcap.VerifiedQuote;
import dev.hapax.attestation.session.ClusterCharter;
import dev.hapax.attestation.session.Memberships;
import dev.hapax.attestation.session.Sessions;
import dev.hapax.crypto.Channel;
import dev.hapax.crypto.Handshake;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.client.ClientKey;
import dev.hapax.protocol.client.Membership;
import dev.hapax.protocol.keys.Proof;
import dev.hapax.protocol.keys.Role;
import dev.hapax.protocol.keys.ZoneDescriptor;
import dev.hapax.protocol.sealed.ClientMessage;
import dev.hapax.protocol.sealed.EnclaveMessage;
import dev.hapax.protocol.sealed.SessionMessage;
import dev.hapax.sdk.Attestation;
import dev.hapax.sdk.trust.Keystore;
import dev.hapax.sdk.trust.ServerTrust;
import java.util.List;
import java.util.Optional;

/** An attested session that ends inside an ingest enclave. Nothing is sent before it has passed. */
final class EnclaveSession implements AutoCloseable {
  private final SessionSocket socket;
  private final Channel channel;
  private final ByteString zoneId;
  private final ZoneDescriptor zone;
  private final Attestation attestation;

  EnclaveSession(Rest rest, ServerTrust trust) {
    socket = new SessionSocket(rest);
    try {
      Handshake handshake = Sessions.Kind.CLIENT.handshake();
      socket.send(SessionMessage.newBuilder().setFrame(Sessions.greeting(handshake)));
      Sessions.Reached reached = Sessions.complete(handshake, socket.receive());
      Proof proof = reached.proof();
      ClusterCharter charter = ClusterCharter.parse(proof.getCharter());
      channel = reached.channel();
      EvidenceVerifier.Attested enclave =
          trust.check(
              charter,
              proof.getEvidence(),
              Sessions.reportData(channel, Role.INGEST),
              proof.getApproval(),
              () -> charter.requireMember(reached.channel(), Role.INGEST, proof));
      trust.pin(charter, enclave);
      zoneId = Memberships.zoneId(proof.getZoneDescriptor());
      zone = Format.ZONE_DESCRIPTOR.decode(proof.getZoneDescriptor(), ZoneDescriptor.parser());
      attestation =
          new Attestation(
              Bytes.hex(charter.id()),
              Bytes.hex(enclave.measurement()),
              enclave.simulated(),
              enclave.quote().map(quote -> quote.tcbStatus().toString()),
              enclave.quote().map(VerifiedQuote::advisoryIds).orElse(List.of()),
              zone.getName(),
              Bytes.hex(zoneId),
              Enums.dashed(zone.getPrivacy().getPolicyCase()),
              Optional.of(zone.getMemberSigner())
                  .filter(signer -> !signer.isEmpty())
                  .map(Bytes::hex));
    } catch (RuntimeException e) {
      socket.close();
      throw e;
    }
  }

  Attestation attestation() {
    return attestation;
  }

  ByteString zoneId() {
    return zoneId;
  }

  SessionSocket socket() {
    return socket;
  }

  /** Gives the enclave the client's key. A private zone's signer admits itself. */
  void hello(Keystore keystore) {
    ClientKey key = keystore.requireKey();
    ByteString membership =
        zone.getMemberSigner().equals(key.getSigner().getPublicKey())
            ? Memberships.sign(
                key.getSigner().getPrivateKey(), zoneId, Memberships.keyId(Key.of(key.getSecret())))
            : keystore.membership(zoneId).map(Membership::getSignature).orElse(ByteString.EMPTY);
    send(
        SessionMessage.newBuilder(),
        ClientMessage.newBuilder()
            .setHello(
                ClientMessage.Hello.newBuilder()
                    .setClientKey(key.getSecret())
                    .setMembership(membership)));
    socket.receive();
  }

  /** The first part is for the host, and the second for the enclave alone. */
  void send(SessionMessage.Builder clear, ClientMessage.Builder secret) {
    socket.send(clear.setFrame(channel.send(Format.CLIENT_MESSAGE.encode(secret.build()))));
  }

  EnclaveMessage receive() {
    return Format.ENCLAVE_MESSAGE.decode(
        channel.receive(socket.receive()), EnclaveMessage.parser());
  }

  @Override
  public void close() {
    socket.close();
  }
}

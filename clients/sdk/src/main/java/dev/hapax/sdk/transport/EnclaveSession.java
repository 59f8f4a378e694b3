package dev.hapax.sdk.transport;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.session.Sessions;
import dev.hapax.crypto.Channel;
import dev.hapax.crypto.Handshake;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.VersionIds;
import dev.hapax.protocol.keys.MemberProof;
import dev.hapax.protocol.keys.Role;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.protocol.sealed.ClientMessage;
import dev.hapax.protocol.sealed.EnclaveMessage;
import dev.hapax.protocol.sealed.SessionMessage;
import dev.hapax.sdk.trust.AttestedPeer;
import dev.hapax.sdk.trust.KeySet;
import dev.hapax.sdk.trust.ServerTrust;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.locks.ReentrantLock;

/** An attested session with an ingest enclave. Nothing is sent before attestation passes. */
public final class EnclaveSession implements AutoCloseable {
  private final SessionSocket socket;
  private final Channel channel;
  private final AttestedPeer counterpart;
  private final ReentrantLock sending = new ReentrantLock();

  /** The version's sequence number, which the host sent beside the enclave's latest message. */
  private volatile OptionalLong sequence = OptionalLong.empty();

  private volatile Optional<KeySet> served = Optional.empty();

  EnclaveSession(Rest rest, ServerTrust trust) {
    socket = new SessionSocket(rest);
    try {
      Handshake handshake = Sessions.Kind.CLIENT.handshake();
      socket.send(SessionMessage.newBuilder().setFrame(Sessions.greeting(handshake)));
      Sessions.UnverifiedSession reached = Sessions.complete(handshake, socket.receive());
      channel = reached.channel();
      counterpart = AttestedPeer.check(trust, reached, Role.INGEST);
    } catch (RuntimeException e) {
      socket.close();
      throw e;
    }
  }

  public AttestedPeer counterpart() {
    return counterpart;
  }

  public ByteString transcript() {
    return channel.transcript();
  }

  /** Sets the time limit of each message, in either direction. */
  public void setTimeout(Duration timeout) {
    socket.setTimeout(timeout);
  }

  SessionSocket socket() {
    return socket;
  }

  /** Gives the enclave the keys of one bucket or volume, which the session then serves. */
  void hello(KeySet keys, MemberProof member) {
    List<ByteString> secrets = keys.sessionKeys();
    send(
        SessionMessage.newBuilder().setKeys(keys.ids()),
        ClientMessage.newBuilder()
            .setHello(
                ClientMessage.Hello.newBuilder()
                    .setClientKey(secrets.getFirst())
                    .addAllOlderKeys(secrets.subList(1, secrets.size()))
                    .setSenderSecret(keys.senderSecret())
                    .setMember(member)
                    .setMode(keys.mode())));
    socket.receive();
    served = Optional.of(keys);
  }

  boolean serves(KeySet keys) {
    return served.filter(keys::equals).isPresent();
  }

  /** Sends a message whose clear part is for the host, and whose secret part is for the enclave. */
  public void send(SessionMessage.Builder clear, ClientMessage.Builder secret) {
    sending.lock();
    try {
      socket.send(clear.setFrame(encrypt(secret.build())));
    } finally {
      sending.unlock();
    }
  }

  /** Frames must be sent in the order in which they were encrypted. */
  ByteString encrypt(ClientMessage secret) {
    return channel.send(Format.CLIENT_MESSAGE.encode(secret));
  }

  public EnclaveMessage receive() {
    return open(socket.receiveMessage());
  }

  /** Returns the enclave's next message, or nothing if the host only says to go ahead. */
  public Optional<EnclaveMessage> receiveAny() {
    return Optional.of(socket.receiveMessage())
        .filter(it -> !it.getFrame().isEmpty())
        .map(this::open);
  }

  /**
   * Returns the id of the version in the latest message, if it has one. The host gives only its
   * sequence number, so a wrong id finds no version and never another.
   */
  Optional<String> versionIdOf(EnclaveMessage latest) {
    return sequence.stream()
        .mapToObj(
            it -> VersionId.newBuilder().setSequence(it).setVersion(latest.getVersion()).build())
        .map(VersionIds::text)
        .findFirst();
  }

  EnclaveMessage open(SessionMessage message) {
    sequence =
        message.hasSequence() ? OptionalLong.of(message.getSequence()) : OptionalLong.empty();
    return Format.ENCLAVE_MESSAGE.decode(
        channel.receive(message.getFrame()), EnclaveMessage.parser());
  }

  @Override
  public void close() {
    socket.close();
  }
}

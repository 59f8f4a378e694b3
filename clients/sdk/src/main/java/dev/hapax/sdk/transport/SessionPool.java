package dev.hapax.sdk.transport;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.client.BucketPin;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.sdk.trust.Counterpart;
import dev.hapax.sdk.trust.Keystore;
import dev.hapax.sdk.trust.ServerTrust;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Attested sessions for the buckets of one mode, or for volumes. One that ends a request well is
 * used again.
 */
public final class SessionPool implements AutoCloseable {
  private static final int MAX_IDLE_SESSIONS = 16;

  private final Rest rest;
  private final ServerTrust trust;
  private final Keystore keystore;
  private final Mode mode;
  private final BlockingQueue<EnclaveSession> idle = new ArrayBlockingQueue<>(MAX_IDLE_SESSIONS);

  public SessionPool(Rest rest, ServerTrust trust, Keystore keystore, Mode mode) {
    this.rest = rest;
    this.trust = trust;
    this.keystore = keystore;
    this.mode = mode;
  }

  /** Needs no key. */
  public Counterpart attest() {
    try (var session = new EnclaveSession(rest, trust)) {
      return session.counterpart();
    }
  }

  /**
   * Opens a session and keeps it for the next request. Refuses if the zone is private and has not
   * admitted this client's key.
   *
   * @param beforeHello sees the enclave once it has passed, and before it is given the key
   */
  public Counterpart join(Consumer<Counterpart> beforeHello) {
    EnclaveSession session = open(beforeHello);
    giveBack(session);
    return session.counterpart();
  }

  public <T> T use(String bucket, Function<EnclaveSession, T> request) {
    return begin(
        bucket,
        session -> {
          T result = request.apply(session);
          giveBack(session);
          return result;
        });
  }

  /**
   * For a request that goes on after the call. Whoever ends it gives the session back, or closes
   * it.
   */
  <T> T begin(String bucket, Function<EnclaveSession, T> request) {
    EnclaveSession session = take(bucket);
    try {
      return request.apply(session);
    } catch (RuntimeException e) {
      if (e.getCause() instanceof TimeoutException) {
        // The idle ones may lead to the same silent node.
        close();
      }
      session.close();
      throw e;
    }
  }

  void giveBack(EnclaveSession session) {
    if (!idle.offer(session)) {
      session.close();
    }
  }

  ByteString pinnedZone(String bucket) {
    return trust
        .pins()
        .bucket(bucket, rest.tokenId())
        .map(BucketPin::getZoneId)
        .orElseThrow(() ->
            new Refusal(Reason.UNTRUSTED, "the pin of the bucket " + bucket + " has been removed"));
  }

  private EnclaveSession take(String bucket) {
    ByteString pinned = pinnedZone(bucket);
    for (EnclaveSession session = idle.poll(); session != null; session = idle.poll()) {
      if (session.socket().isSilent() && session.counterpart().zoneId().equals(pinned)) {
        return session;
      }
      session.close();
    }
    return open(enclave ->
        ServerTrust.demand(
            enclave.zoneId().equals(pinned),
            "the bucket is pinned to another zone than "
                + enclave.zone().getName()
                + ", where the server now puts this tenant"));
  }

  private EnclaveSession open(Consumer<Counterpart> beforeHello) {
    var session = new EnclaveSession(rest, trust);
    try {
      beforeHello.accept(session.counterpart());
      session.hello(keystore, mode);
      return session;
    } catch (RuntimeException e) {
      session.close();
      throw e;
    }
  }

  @Override
  public void close() {
    for (EnclaveSession session = idle.poll(); session != null; session = idle.poll()) {
      session.close();
    }
  }
}

package dev.hapax.sdk.transport;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.sdk.trust.AttestedPeer;
import dev.hapax.sdk.trust.KeySet;
import dev.hapax.sdk.trust.Keystore;
import dev.hapax.sdk.trust.PinnedTenant;
import dev.hapax.sdk.trust.ServerTrust;
import dev.hapax.sdk.trust.TenantKeyring;
import dev.hapax.sdk.trust.TenantTrust;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A client's attested sessions. Each serves one bucket or volume, and one that ends a request well
 * is used again.
 */
public final class SessionPool implements AutoCloseable {
  private static final int MAX_IDLE_SESSIONS = 32;

  private final Rest rest;
  private final ServerTrust trust;
  private final TenantTrust tenants;
  private final Keystore keystore;
  private final Runnable onRotation;

  /** The session that was used last comes first. */
  private final Deque<EnclaveSession> idle = new ArrayDeque<>();

  /** The listener runs when the server says that a bucket's key has been replaced. */
  public SessionPool(Rest rest, ServerTrust trust, Keystore keystore, Runnable onRotation) {
    this.rest = rest;
    this.trust = trust;
    this.keystore = keystore;
    this.onRotation = onRotation;
    tenants = new TenantTrust(trust, rest.tokenId());
  }

  public TenantTrust tenants() {
    return tenants;
  }

  /** Checks the enclave and its cluster, but not the tenant. It needs no key. */
  public AttestedPeer attest() {
    try (var session = new EnclaveSession(rest, trust)) {
      return session.counterpart();
    }
  }

  /** Returns the tenant's keys. It opens a session only for a token that has not been pinned. */
  public TenantKeyring keyring() {
    return new TenantKeyring(keystore, tenants.known().orElseGet(() -> tenants.check(attest())));
  }

  /** Opens a session for later use. It refuses if the zone has not admitted the profile's key. */
  public void join(KeySet keys) {
    giveBack(take(keys));
  }

  public <T> T use(KeySet keys, Function<EnclaveSession, T> request) {
    return begin(
        keys,
        session -> {
          T result = request.apply(session);
          giveBack(session);
          return result;
        });
  }

  /** Starts a request that outlasts the call. The caller gives the session back, or closes it. */
  <T> T begin(KeySet keys, Function<EnclaveSession, T> request) {
    EnclaveSession session = take(keys);
    try {
      return request.apply(session);
    } catch (RuntimeException e) {
      if (e.getCause() instanceof TimeoutException) {
        // The idle sessions may lead to the same silent node.
        close();
      }
      if (e instanceof Refusal refusal && refusal.reason() == Reason.KEY_ROTATED) {
        onRotation.run();
      }
      session.close();
      throw e;
    }
  }

  void giveBack(EnclaveSession session) {
    addIdle(session).ifPresent(EnclaveSession::close);
  }

  private synchronized Optional<EnclaveSession> addIdle(EnclaveSession session) {
    idle.addFirst(session);
    return idle.size() > MAX_IDLE_SESSIONS ? Optional.of(idle.removeLast()) : Optional.empty();
  }

  private synchronized Optional<EnclaveSession> takeIdle(Predicate<EnclaveSession> fits) {
    Optional<EnclaveSession> found = idle.stream().filter(fits).findFirst();
    found.ifPresent(idle::remove);
    return found;
  }

  private EnclaveSession take(KeySet keys) {
    // The profile's pins decide, since a host that helps a former member would hide a rotation.
    if (keystore.hasSeenPast(keys)) {
      onRotation.run();
      throw keys.mode() == Mode.VOLUME
          ? new Refusal(
              Reason.FORBIDDEN,
              "the volume " + keys.name() + " has been deleted, or now opens with another key")
          : new Refusal(
              Reason.KEY_ROTATED, "the bucket " + keys.name() + " has been given another key");
    }
    while (true) {
      Optional<EnclaveSession> session = takeIdle(it -> it.serves(keys));
      if (session.isEmpty()) {
        return open(keys);
      }
      if (session.get().socket().isSilent()) {
        return session.get();
      }
      session.get().close();
    }
  }

  private EnclaveSession open(KeySet keys) {
    var session = new EnclaveSession(rest, trust);
    try {
      AttestedPeer enclave = session.counterpart();
      PinnedTenant tenant = tenants.check(enclave);
      ServerTrust.requireTrusted(
          tenant.clusterId().equals(keys.clusterId()) && tenant.id().equals(keys.tenantId()),
          "the server now gives this token another tenant");
      session.hello(keys, enclave.memberProof(keystore, tenant, session.transcript()));
      return session;
    } catch (RuntimeException e) {
      session.close();
      throw e;
    }
  }

  @Override
  public void close() {
    Stream.generate(() -> takeIdle(_ -> true))
        .takeWhile(Optional::isPresent)
        .forEach(it -> it.orElseThrow().close());
  }
}

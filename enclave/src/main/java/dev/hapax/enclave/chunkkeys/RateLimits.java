package dev.hapax.enclave.chunkkeys;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.call.LruCache;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;

/** Slows down whoever guesses at chunks by asking for their keys. The clock is the host's. */
final class RateLimits {
  /** A tenant can make more keys, so all of them together get only this many clients' worth. */
  private static final int CLIENTS_PER_TENANT = 8;

  private static final int MAX_REMEMBERED = 65_536;

  /** The time, in seconds, at which each client has paid off the keys that it has received. */
  private final LruCache<Requester, Double> clients = new LruCache<>(MAX_REMEMBERED);

  private final LruCache<ByteString, Double> tenants = new LruCache<>(MAX_REMEMBERED);

  /** Refuses a client that is more than a second ahead. The last batch may take it past that. */
  synchronized void take(Requester client, int keys, int perSecond, long nowMillis) {
    double now = nowMillis / 1000.0;
    double own = Math.max(now, clients.get(client).orElse(now));
    double shared = Math.max(now, tenants.get(client.tenantId()).orElse(now));
    if (Math.max(own, shared) > now + 1) {
      throw new Refusal(
          Reason.RATE_LIMITED,
          "the zone gives a client %d chunk keys a second, and a tenant %d times that"
              .formatted(perSecond, CLIENTS_PER_TENANT));
    }
    double seconds = (double) keys / perSecond;
    clients.put(client, own + seconds);
    tenants.put(client.tenantId(), shared + seconds / CLIENTS_PER_TENANT);
  }
}

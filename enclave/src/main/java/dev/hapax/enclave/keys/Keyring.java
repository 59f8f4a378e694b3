package dev.hapax.enclave.keys;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.call.LruCache;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.AcceptedKeys;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.KeyRelease;
import dev.hapax.protocol.keys.TenantSecret;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/** The keys that keymgr has released to this enclave. The host fetches evicted keys again. */
public final class Keyring {
  private static final int MAX_ZONES = 10_000;
  private static final int MAX_TENANTS = 50_000;

  /** Running transfers share these objects, and so see a rotation. */
  private final LruCache<ByteString, ZoneKeys> zones = new LruCache<>(MAX_ZONES);

  private final LruCache<ByteString, AtomicReference<TenantSecret>> tenants =
      new LruCache<>(MAX_TENANTS);
  private volatile List<ByteString> checkpointKeys = List.of();

  public synchronized AcceptedKeys add(KeyRelease release) {
    if (!release.hasZone()) {
      checkpointKeys = release.getCheckpointKeysList();
      return AcceptedKeys.getDefaultInstance();
    }
    ByteString zoneId = ZoneKeys.idOf(release.getZone());
    zones
        .get(zoneId)
        .ifPresentOrElse(
            zone -> zone.update(release.getZone()),
            () -> zones.put(zoneId, new ZoneKeys(release.getZone())));
    if (release.hasTenant()) {
      TenantSecret tenant = release.getTenant();
      tenants
          .get(tenant.getTenantId())
          .ifPresentOrElse(
              known -> known.set(tenant),
              () -> tenants.put(tenant.getTenantId(), new AtomicReference<>(tenant)));
    }
    return AcceptedKeys.getDefaultInstance();
  }

  public ZoneKeys zone(ByteString id) {
    return zones.get(id).orElseThrow(() -> needed("zone"));
  }

  public TenantKeys tenant(ByteString id) {
    AtomicReference<TenantSecret> held = tenants.get(id).orElseThrow(() -> needed("tenant"));
    Supplier<TenantSecret> secret = () -> requireNonNull(held.get());
    return new TenantKeys(secret, zone(secret.get().getZoneId()));
  }

  public KeyVersions checkpointKeys() {
    if (checkpointKeys.isEmpty()) {
      throw needed("checkpoint");
    }
    return new KeyVersions("checkpoint key", checkpointKeys);
  }

  private static Refusal needed(String owner) {
    return new Refusal(Reason.KEYS_NEEDED, "the enclave does not hold this " + owner + "'s keys");
  }
}

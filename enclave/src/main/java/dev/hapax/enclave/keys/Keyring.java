package dev.hapax.enclave.keys;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.KeyRelease;
import dev.hapax.protocol.keys.TenantSecret;

/** The keys that keymgr has released to this enclave. The host fetches again what drops out. */
public final class Keyring {
  private static final int MAX_ZONES = 10_000;
  private static final int MAX_TENANTS = 50_000;

  private record TenantEntry(Key secret, ByteString zoneId) {}

  private final Recent<ByteString, ZoneKeys> zones = new Recent<>(MAX_ZONES);
  private final Recent<ByteString, TenantEntry> tenants = new Recent<>(MAX_TENANTS);

  public void add(KeyRelease release) {
    var zone = new ZoneKeys(release.getZone());
    zones.put(zone.id(), zone);
    if (release.hasTenant()) {
      TenantSecret tenant = release.getTenant();
      tenants.put(
          Bytes.detach(tenant.getTenantId()),
          new TenantEntry(Key.of(tenant.getSecret()), zone.id()));
    }
  }

  public ZoneKeys zone(ByteString id) {
    return zones.get(id).orElseThrow(() -> needed("zone"));
  }

  public TenantKeys tenant(ByteString id) {
    TenantEntry tenant = tenants.get(id).orElseThrow(() -> needed("tenant"));
    return new TenantKeys(tenant.secret(), zone(tenant.zoneId()), null);
  }

  private static Refusal needed(String owner) {
    return new Refusal(Reason.KEYS_NEEDED, "the enclave does not hold this " + owner + "'s keys");
  }
}

package dev.hapax.sdk.trust;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Holds a server to the tenant and the zone that the profile first met there. The host maps a token
 * to a tenant, and could otherwise move a client to a zone in which it can test guesses.
 */
public final class TenantTrust {
  private final Pins pins;
  private final String tokenId;
  private final Consumer<String> notices;

  public TenantTrust(ServerTrust server, String tokenId) {
    pins = server.pins();
    notices = server.notices();
    this.tokenId = tokenId;
  }

  /** Returns the tenant that an earlier session has shown this token to belong to. */
  public Optional<PinnedTenant> known() {
    return pins.cluster().stream()
        .flatMap(cluster -> pins.tenantsOf(cluster.getClusterId()).stream())
        .filter(it -> it.hasToken(tokenId))
        .findFirst()
        .map(it -> new PinnedTenant(pins, it, tokenId));
  }

  /** Pins the first tenant and zone, and refuses any other afterwards. */
  public PinnedTenant check(AttestedPeer enclave) {
    TenantPins shown = pinsOf(enclave);
    if (shown.hasToken(tokenId)) {
      return unchecked(enclave);
    }
    ServerTrust.requireTrusted(
        admitsNewToken(enclave, shown),
        ("the server gives this token the tenant %s in the zone %s, and this profile is pinned to another"
                + " tenant or zone; use a profile for each tenant, or if you meant this one too, run"
                + " hapax attest --accept-tenant")
            .formatted(Bytes.hex(enclave.tenantId()), enclave.zone().getName()));
    return accept(enclave);
  }

  public PinnedTenant accept(AttestedPeer enclave) {
    TenantPins shown = pinsOf(enclave);
    if (shown.pin().isEmpty()) {
      notices.accept(
          "Pinned the tenant %s in the %szone %s."
              .formatted(
                  Bytes.hex(enclave.tenantId()),
                  enclave.isPrivate() ? "private " : "",
                  enclave.zone().getName()));
    }
    pins.tenantsOf(enclave.charter().id()).forEach(it -> it.dropToken(tokenId));
    shown.pin(enclave.zoneId(), Optional.of(tokenId));
    return unchecked(enclave);
  }

  /** Skips the check, which suits a profile that has no key to keep from another tenant. */
  public PinnedTenant unchecked(AttestedPeer enclave) {
    return new PinnedTenant(pins, pinsOf(enclave), tokenId);
  }

  /** With several tenants pinned, only the user knows which one a new token is meant for. */
  private boolean admitsNewToken(AttestedPeer enclave, TenantPins shown) {
    List<TenantPins> pinned = pins.tenantsOf(enclave.charter().id());
    if (pinned.stream().anyMatch(it -> it.hasToken(tokenId))) {
      return false;
    }
    LegacyPins legacy = pins.legacy(enclave.charter().id());
    Set<ByteString> zonesOfToken = legacy.zonesOf(tokenId);
    if (!zonesOfToken.isEmpty()) {
      return zonesOfToken.contains(enclave.zoneId());
    }
    return pinned.isEmpty()
        ? Set.of(enclave.zoneId()).containsAll(legacy.zones())
        : pinned.equals(List.of(shown));
  }

  private TenantPins pinsOf(AttestedPeer enclave) {
    return pins.tenant(enclave.charter().id(), enclave.tenantId());
  }
}

package dev.hapax.enclave.keys;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Mode;

/** The keys that derive from a tenant's secret, and those of its zone. */
public final class TenantKeys {
  private final Key secret;
  private final ZoneKeys zone;

  TenantKeys(Key secret, ZoneKeys zone) {
    this.secret = secret;
    this.zone = zone;
  }

  public ZoneKeys zone() {
    return zone;
  }

  /** Opens the tenant's recipes of one mode. */
  public Key pageKey(Mode mode) {
    if (mode != Mode.GATEWAY) {
      throw new Refusal(Reason.NOT_IMPLEMENTED, "only gateway buckets are implemented");
    }
    if (!zone.permits(mode)) {
      throw new Refusal(Reason.FORBIDDEN, "the zone does not permit this bucket mode");
    }
    return secret.derive("page", Bytes.of(mode.getNumber()));
  }

  public Key tokenKey(String keyId) {
    return secret.derive("token", ByteString.copyFromUtf8(keyId));
  }

  public byte[] secretAccessKey(String keyId, int length) {
    return secret.expand(length, "secret access key", ByteString.copyFromUtf8(keyId));
  }
}

package dev.hapax.enclave.keys;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Mode;
import org.jspecify.annotations.Nullable;

/** The keys that derive from a tenant's secret, and those of its zone. */
public final class TenantKeys {
  private final Key secret;
  private final ZoneKeys zone;
  private final @Nullable ByteString clientKey;

  TenantKeys(Key secret, ZoneKeys zone, @Nullable ByteString clientKey) {
    this.secret = secret;
    this.zone = zone;
    this.clientKey = clientKey;
  }

  public ZoneKeys zone() {
    return zone;
  }

  /** The tenant as one of its clients, whose key came through an attested session. */
  public TenantKeys forClient(ByteString key) {
    return new TenantKeys(secret, zone, key);
  }

  /**
   * Opens the tenant's recipes of one mode, and in a sealed bucket only those of one client key.
   */
  public Key pageKey(Mode mode) {
    if (mode != Mode.GATEWAY && mode != Mode.SEALED) {
      throw new Refusal(Reason.NOT_IMPLEMENTED, "only gateway and sealed buckets are implemented");
    }
    Refusal.forbidUnless(
        zone.permits(mode), "the tenant's zone is private, and takes sealed buckets only");
    if (clientKey == null) {
      Refusal.forbidUnless(
          mode == Mode.GATEWAY,
          "a sealed bucket opens only through an attested session; use the hapax command or the SDK");
      return secret.derive("page", Bytes.of(mode.getNumber()));
    }
    // Or the host could have a client's upload sealed under a key that it may use itself.
    Refusal.forbidUnless(mode == Mode.SEALED, "an attested session serves sealed buckets only");
    return secret.derive("page", Bytes.of(mode.getNumber()), clientKey);
  }

  public Key tokenKey(String keyId) {
    return secret.derive("token", ByteString.copyFromUtf8(keyId));
  }

  public byte[] secretAccessKey(String keyId, int length) {
    return secret.expand(length, "secret access key", ByteString.copyFromUtf8(keyId));
  }
}

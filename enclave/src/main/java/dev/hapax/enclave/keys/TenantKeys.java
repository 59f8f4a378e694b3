package dev.hapax.enclave.keys;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.keys.TenantSecret;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The keys that derive from a tenant's secrets, and those of its zone. */
public final class TenantKeys {
  private final Supplier<TenantSecret> secret;
  private final ZoneKeys zone;
  private final @Nullable ByteString clientKey;

  TenantKeys(Supplier<TenantSecret> secret, ZoneKeys zone, @Nullable ByteString clientKey) {
    this.secret = secret;
    this.zone = zone;
    this.clientKey = clientKey;
  }

  static KeyGenerations pageSecrets(TenantSecret tenant) {
    return new KeyGenerations("tenant key", tenant.getPageSecretsList());
  }

  public ZoneKeys zone() {
    return zone;
  }

  /** The tenant as one of its clients, whose key came through an attested session. */
  public TenantKeys forClient(ByteString key) {
    return new TenantKeys(secret, zone, key);
  }

  public int pageGeneration() {
    return pageSecrets(secret.get()).latest();
  }

  /** Call it before a client's frame is spent: the host may have to fetch keys and call again. */
  public void requirePageGeneration(int generation) {
    pageSecrets(secret.get()).requireKnown(generation);
  }

  public void requireMode(Mode mode) {
    if (mode != Mode.GATEWAY && mode != Mode.SEALED) {
      throw new Refusal(Reason.NOT_IMPLEMENTED, "only gateway and sealed buckets are implemented");
    }
    Refusal.forbidUnless(
        zone.permits(mode), "the tenant's zone is private, and takes sealed buckets only");
    if (clientKey == null) {
      Refusal.forbidUnless(
          mode == Mode.GATEWAY,
          "a sealed bucket opens only through an attested session; use the hapax command or the SDK");
    } else {
      // Or the host could have a client's upload sealed under a key that it may use itself.
      Refusal.forbidUnless(mode == Mode.SEALED, "an attested session serves sealed buckets only");
    }
  }

  /**
   * Opens the tenant's recipes of one mode, and in a sealed bucket only those of one client key.
   */
  public Key pageKey(Mode mode, int generation) {
    requireMode(mode);
    Key pageSecret = pageSecrets(secret.get()).get(generation);
    return clientKey == null
        ? pageSecret.derive("page", Bytes.of(mode.getNumber()))
        : pageSecret.derive("page", Bytes.of(mode.getNumber()), clientKey);
  }

  public Key tokenKey(String keyId) {
    return Key.of(secret.get().getSecret()).derive("token", ByteString.copyFromUtf8(keyId));
  }

  public byte[] secretAccessKey(String keyId, int length) {
    return Key.of(secret.get().getSecret())
        .expand(length, "secret access key", ByteString.copyFromUtf8(keyId));
  }
}

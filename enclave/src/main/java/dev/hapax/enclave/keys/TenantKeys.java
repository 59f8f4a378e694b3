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
  private final ByteString customerKey;

  TenantKeys(Supplier<TenantSecret> secret, ZoneKeys zone, @Nullable ByteString clientKey) {
    this(secret, zone, clientKey, ByteString.EMPTY);
  }

  private TenantKeys(
      Supplier<TenantSecret> secret,
      ZoneKeys zone,
      @Nullable ByteString clientKey,
      ByteString customerKey) {
    this.customerKey = customerKey;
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

  /** The tenant with a key that came through the host, as S3's SSE-C sends it. Empty is none. */
  public TenantKeys forCustomer(ByteString key) {
    Refusal.require(key.isEmpty() || key.size() == Key.BYTES, "a customer's key has 32 bytes");
    return new TenantKeys(secret, zone, null, Bytes.detach(key));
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

  /** Opens the tenant's recipes of one mode and of one client's or customer's key, if any. */
  public Key pageKey(Mode mode, int generation) {
    requireMode(mode);
    Key pageSecret = pageSecrets(secret.get()).get(generation);
    // The mode keeps the two kinds of key apart: only a session has a sealed one.
    ByteString own = clientKey == null ? customerKey : clientKey;
    return own.isEmpty()
        ? pageSecret.derive("page", Bytes.of(mode.getNumber()))
        : pageSecret.derive("page", Bytes.of(mode.getNumber()), own);
  }

  public Key tokenKey(String keyId, ByteString scope) {
    return Key.of(secret.get().getSecret()).derive("token", ByteString.copyFromUtf8(keyId), scope);
  }

  public byte[] secretAccessKey(String keyId, ByteString scope, int length) {
    return Key.of(secret.get().getSecret())
        .expand(length, "secret access key", ByteString.copyFromUtf8(keyId), scope);
  }
}

package dev.hapax.enclave.keys;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.keys.TenantSecret;
import java.util.function.Supplier;

/** The keys that derive from a tenant's secrets, and those of its zone. */
public final class TenantKeys {
  private final Supplier<TenantSecret> secret;
  private final ZoneKeys zone;

  /** Only an attested session has another than the gateway one. */
  private final Mode served;

  /** A client's or a customer's, or empty. */
  private final ByteString ownKey;

  TenantKeys(Supplier<TenantSecret> secret, ZoneKeys zone) {
    this(secret, zone, Mode.GATEWAY, ByteString.EMPTY);
  }

  private TenantKeys(Supplier<TenantSecret> secret, ZoneKeys zone, Mode served, ByteString ownKey) {
    this.secret = secret;
    this.zone = zone;
    this.served = served;
    this.ownKey = ownKey;
  }

  public static KeyGenerations pageSecrets(TenantSecret tenant) {
    return new KeyGenerations("tenant key", tenant.getPageSecretsList());
  }

  public ZoneKeys zone() {
    return zone;
  }

  /** The tenant as one of its clients, whose key came through an attested session. */
  public TenantKeys forClient(ByteString key, Mode mode) {
    Refusal.require(key.size() == Key.BYTES, "a client's key has 32 bytes");
    return new TenantKeys(secret, zone, mode, Bytes.detach(key));
  }

  /** The tenant with a key that came through the host, as S3's SSE-C sends it. Empty is none. */
  public TenantKeys forCustomer(ByteString key) {
    Refusal.require(key.isEmpty() || key.size() == Key.BYTES, "a customer's key has 32 bytes");
    return new TenantKeys(secret, zone, Mode.GATEWAY, Bytes.detach(key));
  }

  public int pageGeneration() {
    return pageSecrets(secret.get()).latest();
  }

  /** Call it before a client's frame is spent: the host may have to fetch keys and call again. */
  public void requirePageGeneration(int generation) {
    pageSecrets(secret.get()).requireKnown(generation);
  }

  public void requireMode(Mode mode) {
    Refusal.require(
        mode != Mode.MODE_UNSPECIFIED && mode != Mode.UNRECOGNIZED, "the bucket has no mode");
    Refusal.forbidUnless(
        zone.permits(mode), "the tenant's zone is private, and takes no gateway buckets");
    // Or the host could have a client's upload sealed under a key that it may use itself.
    if (mode != served) {
      throw new Refusal(
          Reason.FORBIDDEN,
          served == Mode.GATEWAY
              ? "a "
                  + Enums.dashed(mode)
                  + " bucket opens only through an attested session; use the hapax command or the SDK"
              : "this attested session serves " + Enums.dashed(served) + " buckets only");
    }
  }

  /** Opens the tenant's recipes of one mode and of one client's or customer's key, if any. */
  public Key pageKey(Mode mode, int generation) {
    requireMode(mode);
    Key pageSecret = pageSecrets(secret.get()).get(generation);
    // The mode keeps a customer's key apart from a client's.
    return ownKey.isEmpty()
        ? pageSecret.derive("page", Bytes.of(mode.getNumber()))
        : pageSecret.derive("page", Bytes.of(mode.getNumber()), ownKey);
  }

  public Key tokenKey(String keyId, ByteString scope) {
    return Key.of(secret.get().getSecret()).derive("token", ByteString.copyFromUtf8(keyId), scope);
  }

  public byte[] secretAccessKey(String keyId, ByteString scope, int length) {
    return Key.of(secret.get().getSecret())
        .expand(length, "secret access key", ByteString.copyFromUtf8(keyId), scope);
  }

  public Key proverPassKey() {
    return Key.of(secret.get().getSecret()).derive("prover pass");
  }
}

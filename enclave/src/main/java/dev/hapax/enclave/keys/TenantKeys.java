package dev.hapax.enclave.keys;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Aead;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.keys.TenantSecret;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.recipe.StagingTicket;
import dev.hapax.protocol.sealed.ClientMessage;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The keys that derive from a tenant's secrets, and those of its zone. */
public final class TenantKeys {
  private final Supplier<TenantSecret> secret;
  private final ZoneKeys zone;

  /** The only mode that these keys serve. It is GATEWAY except in an attested session. */
  private final Mode servedMode;

  /** A client's keys, a customer's key, or one empty key. The first encrypts, and all decrypt. */
  private final List<ByteString> ownKeys;

  private final ByteString senderSecret;

  TenantKeys(Supplier<TenantSecret> secret, ZoneKeys zone) {
    this(secret, zone, Mode.GATEWAY, List.of(ByteString.EMPTY), ByteString.EMPTY);
  }

  private TenantKeys(
      Supplier<TenantSecret> secret,
      ZoneKeys zone,
      Mode servedMode,
      List<ByteString> ownKeys,
      ByteString senderSecret) {
    this.secret = secret;
    this.zone = zone;
    this.servedMode = servedMode;
    this.ownKeys = ownKeys;
    this.senderSecret = senderSecret;
  }

  public static KeyVersions pageSecrets(TenantSecret tenant) {
    return new KeyVersions("tenant key", tenant.getPageSecretsList());
  }

  public ZoneKeys zone() {
    return zone;
  }

  /** Returns the keys for a client that has sent its own through an attested session. */
  public TenantKeys forClient(ClientMessage.Hello hello, Mode mode) {
    List<ByteString> keys =
        Stream.concat(Stream.of(hello.getClientKey()), hello.getOlderKeysList().stream()).toList();
    ByteString sender = hello.getSenderSecret();
    Refusal.require(
        sender.size() == Key.BYTES,
        "the client has sent no sender secret; upgrade it to the server's version");
    return new TenantKeys(secret, zone, mode, checked(keys), Bytes.sha256(sender));
  }

  /** Returns the keys of the same client for another of its buckets or volumes. */
  public TenantKeys withKeys(List<ByteString> keys) {
    return new TenantKeys(secret, zone, servedMode, checked(keys), senderSecret);
  }

  /** Adds a customer's key (S3's SSE-C), which came through the host. An empty key means none. */
  public TenantKeys forCustomer(ByteString key) {
    Refusal.require(key.isEmpty() || key.size() == Key.BYTES, "a customer's key has 32 bytes");
    ByteString own = Bytes.detach(key);
    return new TenantKeys(secret, zone, Mode.GATEWAY, List.of(own), own);
  }

  public List<ByteString> ownKeys() {
    return ownKeys;
  }

  /**
   * Returns the id of a sender. Senders must not learn of each other's uploads. They are tenants,
   * holders of different client or customer keys, and limited access keys, which the host names.
   */
  public ByteString sender(ByteString limitedKey) {
    ByteString kind = Bytes.of(servedMode == Mode.GATEWAY ? 0 : 1);
    return Key.of(secret.get().getSecret())
        .derive("sender")
        .prf()
        .ofFields(kind, senderSecret, limitedKey);
  }

  public int pageKeyVersion() {
    return pageSecrets(secret.get()).latest();
  }

  /** Call this before decrypting a client's frame: the host may have to fetch keys and retry. */
  public void requirePageKeyVersion(int keyVersion) {
    pageSecrets(secret.get()).requireKnown(keyVersion);
  }

  public void requireMode(Mode mode) {
    Refusal.require(
        mode != Mode.MODE_UNSPECIFIED && mode != Mode.UNRECOGNIZED, "the bucket has no mode");
    Refusal.forbidUnless(
        zone.permits(mode), "the tenant's zone is private, and takes no gateway buckets");
    // Otherwise the host could have a client's upload encrypted under a key that the host may use.
    if (mode != servedMode) {
      throw new Refusal(
          Reason.FORBIDDEN,
          servedMode == Mode.GATEWAY
              ? "a "
                  + Enums.dashed(mode)
                  + " bucket opens only through an attested session; use the hapax command or the SDK"
              : "this attested session serves " + Enums.dashed(servedMode) + " buckets only");
    }
  }

  /** Returns the key for headers or pages of one mode, bound to {@code ownKey} if there is one. */
  public Key pageKey(Mode mode, int keyVersion, ByteString ownKey) {
    requireMode(mode);
    Key pageSecret = pageSecrets(secret.get()).get(keyVersion);
    // The mode keeps a customer's key apart from a client's.
    return ownKey.isEmpty()
        ? pageSecret.derive("page", Bytes.of(mode.getNumber()))
        : pageSecret.derive("page", Bytes.of(mode.getNumber()), ownKey);
  }

  /** Lets whichever enclave has the tenant's keys destage this root, and nothing else. */
  public ByteString encryptTicket(StagingTicket.Builder ticket, Segment root) {
    ticket.setMode(servedMode).setSenderSecret(senderSecret);
    int keyVersion = Format.keyVersionOf(root.getBody());
    return ticketKey(keyVersion)
        .encrypt(
            Format.STAGING_TICKET,
            keyVersion,
            ticket.build().toByteArray(),
            Bytes.sha256(root.getBody()));
  }

  public StagingTicket decryptTicket(Recipe staged) {
    ByteString box = staged.getTicket();
    return ticketKey(Aead.keyVersionOf(Format.STAGING_TICKET, box))
        .decrypt(
            Format.STAGING_TICKET,
            StagingTicket.parser(),
            box,
            Bytes.sha256(staged.getRoot().getBody()));
  }

  /**
   * Returns the keys of a ticket's sender. They lack the client's key, so they open no sealed
   * header.
   */
  public TenantKeys forTicket(StagingTicket ticket) {
    return new TenantKeys(
        secret, zone, ticket.getMode(), List.of(ByteString.EMPTY), ticket.getSenderSecret());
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

  private Aead ticketKey(int keyVersion) {
    return pageSecrets(secret.get()).get(keyVersion).derive("staging ticket").aead();
  }

  private static List<ByteString> checked(List<ByteString> keys) {
    Refusal.require(keys.size() <= 1 + Limits.MAX_OLDER_KEYS, "the client has sent too many keys");
    Refusal.require(
        keys.stream().allMatch(it -> it.size() == Key.BYTES), "a client's key has 32 bytes");
    return keys.stream().map(Bytes::detach).toList();
  }
}

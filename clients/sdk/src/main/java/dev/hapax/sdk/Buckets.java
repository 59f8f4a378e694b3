package dev.hapax.sdk;

import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.sdk.encrypted.ChunkEncryption;
import dev.hapax.sdk.encrypted.EncryptedTransfers;
import dev.hapax.sdk.transport.GatewayTransfers;
import dev.hapax.sdk.transport.Json;
import dev.hapax.sdk.transport.KeyJson;
import dev.hapax.sdk.transport.ObjectRef;
import dev.hapax.sdk.transport.Rest;
import dev.hapax.sdk.transport.Routes;
import dev.hapax.sdk.transport.SealedTransfers;
import dev.hapax.sdk.transport.SessionPool;
import dev.hapax.sdk.transport.SessionTransfers;
import dev.hapax.sdk.transport.Transfers;
import dev.hapax.sdk.trust.KeySet;
import dev.hapax.sdk.trust.Keystore;
import dev.hapax.sdk.trust.PinnedTenant;
import dev.hapax.sdk.trust.ServerTrust;
import dev.hapax.sdk.trust.TenantKeyring;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Makes buckets, and decides how each is reached. A pin always wins over what the server says. */
final class Buckets implements AutoCloseable {
  private final Rest rest;
  private final ServerTrust trust;
  private final Keystore keystore;
  private final ChunkEncryption chunks;
  private final boolean sealedOnly;
  private final Map<String, Transfers> known = new ConcurrentHashMap<>();
  private final SessionPool sessions;
  private volatile boolean claimChecked;

  Buckets(
      Rest rest, ServerTrust trust, Keystore keystore, ChunkEncryption chunks, boolean sealedOnly) {
    this.rest = rest;
    this.trust = trust;
    this.keystore = keystore;
    this.chunks = chunks;
    this.sealedOnly = sealedOnly;
    sessions = new SessionPool(rest, trust, keystore, known::clear);
  }

  SessionPool sessions() {
    return sessions;
  }

  /**
   * For requests outside a session. The host serves those, so its own word on the enclave will do.
   */
  Rest checkedRest() {
    if (!claimChecked && !trust.allowsSimulated()) {
      trust.requireAcceptable(rest.json("GET", "/v1/attestation", null).get("simulated").isTrue());
    }
    claimChecked = true;
    return rest;
  }

  boolean create(String name, BucketMode mode, boolean objectLock) {
    String path = Routes.bucketPath(name);
    known.remove(name);
    Map<String, Object> body = new HashMap<>(Map.of("mode", mode.toString()));
    if (objectLock) {
      body.put("objectLock", true);
    }
    if (mode == BucketMode.GATEWAY) {
      requireNotSealedOnly(name);
      PinnedTenant tenant = tenantForGateway();
      requirePinAllows(tenant, name, mode);
      boolean created = rest.status("PUT", path, body) == 201;
      tenant.pinMode(name, Mode.GATEWAY);
      return created;
    }
    TenantKeyring keyring = sessions.keyring();
    requirePinAllows(keyring.tenant(), name, mode);
    Optional<Json> existing = find(name).filter(it -> modeOf(it) == mode);
    if (existing.isEmpty()) {
      KeySet keys = keyring.next(onWire(mode), name);
      // A private zone refuses here, before there is a bucket that nobody can write to.
      sessions.join(keys);
      body.putAll(KeyJson.fieldsOf(keys.current().ref()));
      if (rest.status("PUT", path, body) == 201) {
        keyring.pinAlone(keys);
        return true;
      }
    } else if (objectLock && !existing.get().get("objectLock").isTrue()) {
      throw new Refusal(Reason.ALREADY_EXISTS, "the bucket exists, without object lock");
    }
    // First, so that the host cannot name another mode when it is asked again.
    keyring.tenant().pinMode(name, onWire(mode));
    KeySet keys = reopen(name).keys();
    var _ = keys.current();
    sessions.join(keys);
    return false;
  }

  /** Empty for a profile that pins no tenant. */
  Optional<PinnedTenant> pinnedTenant() {
    return keystore.hasAnyKey()
        ? Optional.of(sessions.keyring().tenant())
        : sessions.tenants().known();
  }

  void delete(String name) {
    checkedRest().json("DELETE", Routes.bucketPath(name), null);
    known.remove(name);
  }

  /** The user's word replaces the bucket's pin. */
  void accept(String name, BucketMode mode, boolean legacyKey) {
    Refusal.require(!legacyKey || mode != BucketMode.GATEWAY, "a gateway bucket has no key");
    sessions.keyring().tenant().accept(name, onWire(mode), legacyKey);
    known.remove(name);
  }

  List<BucketInfo> list() {
    return listed().stream()
        .map(bucket ->
            new BucketInfo(
                bucket.get("name").text(),
                modeOf(bucket),
                bucket.get("created").instant(),
                bucket.optional("keyId").map(Json::text)))
        .toList();
  }

  Transfers transfersOf(String name) {
    Transfers transfers = known.get(name);
    if (transfers == null || isOutdated(name, transfers)) {
      transfers = choose(name);
      known.put(name, transfers);
    }
    return transfers;
  }

  /** With the keys that the bucket has now. */
  SessionTransfers reopen(String name) {
    known.remove(name);
    if (transfersOf(name) instanceof SessionTransfers inSessions) {
      return inSessions;
    }
    throw Refusal.invalid("the bucket " + name + " is a gateway one, and has no key");
  }

  ObjectInfo copy(ObjectRef source, String bucket, String key, CopyOptions options) {
    Transfers transfers = transfersOf(bucket);
    Transfers ofSource = transfersOf(source.bucket());
    Refusal.require(
        ofSource.mode() == transfers.mode(),
        "a copy needs two buckets of the same mode; download the object and upload it instead");
    return transfers.copy(ofSource, source, bucket, key, options);
  }

  /** Another process with this profile may have pinned a later key, or another mode. */
  private boolean isOutdated(String name, Transfers transfers) {
    if (transfers instanceof SessionTransfers inSessions) {
      return keystore.hasSeenPast(inSessions.keys());
    }
    return keystore.hasAnyKey()
        && !sessions.keyring().tenant().modeOf(name).equals(Optional.of(Mode.GATEWAY));
  }

  private Transfers choose(String name) {
    Json bucket =
        find(name)
            .orElseThrow(() -> new Refusal(Reason.NO_SUCH_BUCKET, "there is no bucket " + name));
    BucketMode mode = modeOf(bucket);
    if (mode == BucketMode.GATEWAY) {
      requireAcceptedAsGateway(name);
      return new GatewayTransfers(rest);
    }
    TenantKeyring keyring = sessions.keyring();
    requirePinAllows(keyring.tenant(), name, mode);
    KeySet keys = keyring.open(onWire(mode), name, KeyJson.refsOf(bucket));
    return mode == BucketMode.SEALED
        ? new SealedTransfers(rest, sessions, keys)
        : new EncryptedTransfers(rest, sessions, keys, chunks);
  }

  /** Only the host says that it is a gateway one, and it gains the content by that. */
  private void requireAcceptedAsGateway(String name) {
    requireNotSealedOnly(name);
    if (keystore.hasAnyKey()) {
      PinnedTenant tenant = sessions.keyring().tenant();
      requirePinAllows(tenant, name, BucketMode.GATEWAY);
      ServerTrust.demand(
          tenant.modeOf(name).isPresent(),
          ("the server says that %s is a gateway bucket, which its operator can read and change;"
                  + " if you made it so, run hapax bucket accept %1$s --mode gateway")
              .formatted(name));
    }
  }

  private PinnedTenant tenantForGateway() {
    return keystore.hasAnyKey()
        ? sessions.keyring().tenant()
        : sessions.tenants().unchecked(sessions.attest());
  }

  /** As a sealed one, a client-encrypted bucket's content would reach the enclave. */
  private static void requirePinAllows(PinnedTenant tenant, String name, BucketMode mode) {
    Mode pinned = tenant.modeOf(name).orElse(Mode.GATEWAY);
    ServerTrust.demand(
        pinned == Mode.GATEWAY || pinned == onWire(mode),
        ("the bucket %s is pinned as %s, not as %s; only if you know that it was deleted, run"
                + " hapax bucket accept %1$s --mode %3$s")
            .formatted(name, Enums.dashed(pinned), mode));
  }

  private void requireNotSealedOnly(String name) {
    ServerTrust.demand(
        !sealedOnly,
        "the bucket " + name + " would be a gateway one, and HAPAX_SEALED_ONLY is set");
  }

  private List<Json> listed() {
    return checkedRest().json("GET", "/v1/buckets", null).list("buckets");
  }

  private Optional<Json> find(String name) {
    return listed().stream().filter(it -> it.get("name").text().equals(name)).findFirst();
  }

  private static Mode onWire(BucketMode mode) {
    return Mode.valueOf(mode.name());
  }

  private static BucketMode modeOf(Json bucket) {
    return bucket.get("mode").constant(BucketMode.class);
  }

  @Override
  public void close() {
    sessions.close();
    chunks.close();
  }
}

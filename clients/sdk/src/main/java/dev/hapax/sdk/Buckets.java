package dev.hapax.sdk;

import com.google.protobuf.ByteString;
import dev.hapax.api.BucketApi;
import dev.hapax.api.NodeApi;
import dev.hapax.api.json.Json;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.KeyRef;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.sdk.encrypted.ChunkEncryption;
import dev.hapax.sdk.encrypted.EncryptedTransfers;
import dev.hapax.sdk.transport.GatewayTransfers;
import dev.hapax.sdk.transport.ObjectRef;
import dev.hapax.sdk.transport.Rest;
import dev.hapax.sdk.transport.SealedTransfers;
import dev.hapax.sdk.transport.SessionPool;
import dev.hapax.sdk.transport.SessionTransfers;
import dev.hapax.sdk.transport.Transfers;
import dev.hapax.sdk.trust.KeySet;
import dev.hapax.sdk.trust.Keystore;
import dev.hapax.sdk.trust.PinnedTenant;
import dev.hapax.sdk.trust.ServerTrust;
import dev.hapax.sdk.trust.TenantKeyring;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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

  /** Returns the client for plain requests, once the host's claim about its enclave is accepted. */
  Rest checkedRest() {
    if (!claimChecked && !trust.allowsSimulated()) {
      trust.requireAcceptable(rest.call(NodeApi.ATTESTATION.at()).simulated());
    }
    claimChecked = true;
    return rest;
  }

  boolean create(String name, BucketMode mode, boolean objectLock) {
    var call = BucketApi.CREATE_BUCKET.at(name);
    known.remove(name);
    if (mode == BucketMode.GATEWAY) {
      requireNotSealedOnly(name);
      PinnedTenant tenant = tenantForGateway();
      requirePinAllows(tenant, name, mode);
      var body = new BucketApi.NewBucket("gateway", Optional.empty(), Optional.empty(), objectLock);
      boolean created = rest.run(call.with(body)).statusCode() == 201;
      tenant.pinMode(name, Mode.GATEWAY);
      return created;
    }
    TenantKeyring keyring = sessions.keyring();
    requirePinAllows(keyring.tenant(), name, mode);
    Optional<BucketApi.Bucket> existing = find(name).filter(it -> modeOf(it) == mode);
    if (existing.isEmpty()) {
      KeySet keys = keyring.next(onWire(mode), name);
      // A private zone refuses here, before there is a bucket that nobody can write to.
      sessions.join(keys);
      KeyRef key = keys.current().ref();
      var body =
          new BucketApi.NewBucket(
              mode.toString(), Optional.of(key.getId()), Optional.of(key.getSalt()), objectLock);
      if (rest.run(call.with(body)).statusCode() == 201) {
        keyring.pinAsOnlyKey(keys);
        return true;
      }
    } else if (objectLock && !existing.get().objectLock()) {
      throw new Refusal(Reason.ALREADY_EXISTS, "the bucket exists, without object lock");
    }
    // The mode is pinned first, so that the host cannot name another when it is asked again.
    keyring.tenant().pinMode(name, onWire(mode));
    KeySet keys = reopen(name).keys();
    var _ = keys.current();
    sessions.join(keys);
    return false;
  }

  /** Returns the tenant that the profile has pinned, if there is one. */
  Optional<PinnedTenant> pinnedTenant() {
    return keystore.hasAnyKey()
        ? Optional.of(sessions.keyring().tenant())
        : sessions.tenants().known();
  }

  void delete(String name) {
    checkedRest().run(BucketApi.DELETE_BUCKET.at(name));
    known.remove(name);
  }

  /** Replaces the bucket's pin with the mode that the user has given. */
  void accept(String name, BucketMode mode, boolean legacyKey) {
    Refusal.require(!legacyKey || mode != BucketMode.GATEWAY, "a gateway bucket has no key");
    sessions.keyring().tenant().accept(name, onWire(mode), legacyKey);
    known.remove(name);
  }

  List<BucketInfo> list() {
    return listed().stream()
        .map(it ->
            new BucketInfo(
                it.name(),
                modeOf(it),
                it.created(),
                Optional.ofNullable(it.keyId()).map(Bytes::hex)))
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

  /** Returns the bucket's transfers with the keys that it has now. */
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
    BucketApi.Bucket bucket =
        find(name)
            .orElseThrow(() -> new Refusal(Reason.NO_SUCH_BUCKET, "there is no bucket " + name));
    BucketMode mode = modeOf(bucket);
    if (mode == BucketMode.GATEWAY) {
      requireAcceptedAsGateway(name);
      return new GatewayTransfers(rest);
    }
    TenantKeyring keyring = sessions.keyring();
    requirePinAllows(keyring.tenant(), name, mode);
    KeySet keys = keyring.open(onWire(mode), name, keysOf(bucket));
    return mode == BucketMode.SEALED
        ? new SealedTransfers(rest, sessions, keys)
        : new EncryptedTransfers(rest, sessions, keys, chunks);
  }

  /** Only the host says that a bucket is a gateway one, and a lie would give it the content. */
  private void requireAcceptedAsGateway(String name) {
    requireNotSealedOnly(name);
    if (keystore.hasAnyKey()) {
      PinnedTenant tenant = sessions.keyring().tenant();
      requirePinAllows(tenant, name, BucketMode.GATEWAY);
      ServerTrust.requireTrusted(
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

  /**
   * A client-encrypted bucket that passed for a sealed one would show its content to the enclave.
   */
  private static void requirePinAllows(PinnedTenant tenant, String name, BucketMode mode) {
    Mode pinned = tenant.modeOf(name).orElse(Mode.GATEWAY);
    ServerTrust.requireTrusted(
        pinned == Mode.GATEWAY || pinned == onWire(mode),
        ("the bucket %s is pinned as %s, not as %s; only if you know that it was deleted, run"
                + " hapax bucket accept %1$s --mode %3$s")
            .formatted(name, Enums.dashed(pinned), mode));
  }

  private void requireNotSealedOnly(String name) {
    ServerTrust.requireTrusted(
        !sealedOnly,
        "the bucket " + name + " would be a gateway one, and HAPAX_SEALED_ONLY is set");
  }

  private List<BucketApi.Bucket> listed() {
    return checkedRest().call(BucketApi.LIST_BUCKETS.at()).buckets();
  }

  private Optional<BucketApi.Bucket> find(String name) {
    return listed().stream().filter(it -> it.name().equals(name)).findFirst();
  }

  private static Mode onWire(BucketMode mode) {
    return Mode.valueOf(mode.name());
  }

  private static BucketMode modeOf(BucketApi.Bucket bucket) {
    return Json.constant(BucketMode.class, bucket.mode());
  }

  /** Returns the bucket's keys, the current one first. */
  private static List<KeyRef> keysOf(BucketApi.Bucket bucket) {
    Stream<KeyRef> older = bucket.olderKeys().stream().map(it -> keyOf(it.id(), it.salt()));
    return Stream.concat(Stream.of(keyOf(bucket.keyId(), bucket.keySalt())), older).toList();
  }

  private static KeyRef keyOf(@Nullable ByteString id, @Nullable ByteString salt) {
    return KeyRef.newBuilder()
        .setId(Objects.requireNonNullElse(id, ByteString.EMPTY))
        .setSalt(Objects.requireNonNullElse(salt, ByteString.EMPTY))
        .build();
  }

  @Override
  public void close() {
    sessions.close();
    chunks.close();
  }
}

package dev.hapax.sdk;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.client.BucketPin;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.sdk.transport.GatewayTransfers;
import dev.hapax.sdk.transport.Json;
import dev.hapax.sdk.transport.ObjectRef;
import dev.hapax.sdk.transport.Rest;
import dev.hapax.sdk.transport.Routes;
import dev.hapax.sdk.transport.SessionPool;
import dev.hapax.sdk.transport.Transfers;
import dev.hapax.sdk.trust.Keystore;
import dev.hapax.sdk.trust.ServerTrust;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Makes buckets, and decides how each is reached. A pin always wins over what the server says. */
final class Buckets {
  private final Rest rest;
  private final ServerTrust trust;
  private final Keystore keystore;
  private final SessionPool sessions;
  private final Function<BucketMode, Transfers> inSessions;
  private final boolean sealedOnly;
  private final Consumer<String> notices;
  private final Map<String, Transfers> known = new ConcurrentHashMap<>();
  private volatile boolean claimChecked;

  Buckets(
      Rest rest,
      ServerTrust trust,
      Keystore keystore,
      SessionPool sessions,
      Function<BucketMode, Transfers> inSessions,
      boolean sealedOnly,
      Consumer<String> notices) {
    this.rest = rest;
    this.trust = trust;
    this.keystore = keystore;
    this.sessions = sessions;
    this.inSessions = inSessions;
    this.sealedOnly = sealedOnly;
    this.notices = notices;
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
      requireGatewayAllowed(name);
      return checkedRest().status("PUT", path, body) == 201;
    }
    // A key is made, and a bucket pinned, only once the enclave has passed.
    ByteString zoneId =
        sessions
            .join(enclave -> {
              requireOwnPinFits(name, mode, enclave.zoneId());
              find(name).filter(bucket -> bucket.mode() == mode).ifPresent(this::requireOurKey);
              var _ = keystore.keyOrNew(notices);
            })
            .zoneId();
    body.put("keyId", Keystore.idOf(keystore.requireKey()));
    boolean created = rest.status("PUT", path, body) == 201;
    if (created || trust.pins().bucket(name, rest.tokenId()).isEmpty()) {
      trust.pins().pinBucket(name, rest.tokenId(), onWire(mode), zoneId);
    }
    return created;
  }

  void delete(String name) {
    checkedRest().json("DELETE", Routes.bucketPath(name), null);
    trust.pins().forgetBucket(name, rest.tokenId());
    known.remove(name);
  }

  List<BucketInfo> list() {
    return checkedRest().json("GET", "/v1/buckets", null).list("buckets").stream()
        .map(bucket ->
            new BucketInfo(
                bucket.get("name").text(),
                modeNamed(bucket.get("mode").text()),
                bucket.get("created").instant(),
                bucket.optional("keyId").map(Json::text)))
        .toList();
  }

  Transfers transfersOf(String name) {
    Transfers transfers = known.get(name);
    if (transfers == null) {
      transfers = choose(name);
      known.put(name, transfers);
    }
    return transfers;
  }

  ObjectInfo copy(ObjectRef source, String bucket, String key, CopyOptions options) {
    Transfers transfers = transfersOf(bucket);
    Refusal.require(
        transfersOf(source.bucket()).mode() == transfers.mode(),
        "a copy needs two buckets of the same mode; download the object and upload it instead");
    return transfers.copy(source, bucket, key, options);
  }

  private Transfers choose(String name) {
    BucketInfo bucket =
        find(name)
            .orElseThrow(() -> new Refusal(Reason.NO_SUCH_BUCKET, "there is no bucket " + name));
    if (bucket.mode() == BucketMode.GATEWAY) {
      requireGatewayAllowed(name);
      return new GatewayTransfers(rest);
    }
    requireOurKey(bucket);
    trust
        .pins()
        .bucket(name, rest.tokenId())
        .ifPresentOrElse(
            pin -> requirePinnedAs(pin, name, bucket.mode()),
            () ->
                trust
                    .pins()
                    .pinBucket(
                        name, rest.tokenId(), onWire(bucket.mode()), sessions.attest().zoneId()));
    return inSessions.apply(bucket.mode());
  }

  private void requireOwnPinFits(String name, BucketMode mode, ByteString zoneId) {
    trust
        .pins()
        .ownBucket(name, rest.tokenId())
        .ifPresent(pin -> {
          ServerTrust.demand(
              pin.getZoneId().equals(zoneId),
              "the bucket "
                  + name
                  + " is pinned to another zone than the one where the server now puts this tenant");
          requirePinnedAs(pin, name, mode);
        });
  }

  /** As a sealed one, a client-encrypted bucket's content would reach the enclave. */
  private static void requirePinnedAs(BucketPin pin, String name, BucketMode mode) {
    ServerTrust.demand(
        pin.getMode() == onWire(mode),
        "the bucket " + name + " is pinned as " + Enums.dashed(pin.getMode()) + ", not as " + mode);
  }

  private static Mode onWire(BucketMode mode) {
    return Mode.valueOf(mode.name());
  }

  private Optional<BucketInfo> find(String name) {
    return list().stream().filter(bucket -> bucket.name().equals(name)).findFirst();
  }

  private void requireGatewayAllowed(String name) {
    ServerTrust.demand(
        !sealedOnly,
        "the bucket " + name + " would be a gateway one, and HAPAX_SEALED_ONLY is set");
    trust
        .pins()
        .bucket(name, rest.tokenId())
        .ifPresent(pin -> {
          throw new Refusal(
              Reason.UNTRUSTED,
              "the bucket %s is pinned as %s, and as a gateway bucket its content would reach the host"
                  .formatted(name, Enums.dashed(pin.getMode())));
        });
  }

  private void requireOurKey(BucketInfo bucket) {
    Optional<String> ours = keystore.key().map(Keystore::idOf);
    Refusal.forbidUnless(
        ours.isPresent() && bucket.keyId().orElse(ours.get()).equals(ours.get()),
        "the bucket %s is sealed with the key %s, and this profile has %s; bring that key with hapax key export and import"
            .formatted(
                bucket.name(), bucket.keyId().orElse("of another client"), ours.orElse("none")));
  }

  private static BucketMode modeNamed(String name) {
    return Stream.of(BucketMode.values())
        .filter(mode -> mode.toString().equals(name))
        .findFirst()
        .orElseThrow(() ->
            new Refusal(
                Reason.UNKNOWN_VERSION, "this client does not know the bucket mode " + name));
  }
}

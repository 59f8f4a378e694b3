package dev.hapax.sdk.trust;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.client.BucketPin;
import dev.hapax.protocol.client.ClusterPin;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Mode;
import java.util.Optional;

/** The tenant that a client's token belongs to, and the modes that its buckets are pinned to. */
public final class PinnedTenant {
  private final Pins server;
  private final TenantPins pins;
  private final String tokenId;

  PinnedTenant(Pins server, TenantPins pins, String tokenId) {
    this.server = server;
    this.pins = pins;
    this.tokenId = tokenId;
  }

  public ByteString clusterId() {
    return pins.clusterId();
  }

  public ByteString id() {
    return pins.tenantId();
  }

  public Optional<Mode> modeOf(String bucket) {
    return pins.bucket(Mode.SEALED, bucket)
        .or(() -> legacy().bucket(bucket, tokenId))
        .map(BucketPin::getMode)
        .filter(mode -> mode != Mode.MODE_UNSPECIFIED);
  }

  /** Replaces the pin, so the next use takes whichever of the profile's keys the server names. */
  public void accept(String name, Mode mode, boolean legacyKey) {
    pins.pinBucket(
        name, BucketPin.newBuilder().setMode(mode).setAcceptsLegacyKey(legacyKey).build());
  }

  /** After the bucket or volume has been deleted. */
  public void forget(Mode mode, String name) {
    if (mode != Mode.VOLUME && legacy().bucket(name, tokenId).isPresent()) {
      // An empty pin hides the old one.
      pins.pinBucket(name, BucketPin.getDefaultInstance());
    } else {
      pins.forgetBucket(mode, name);
    }
  }

  TenantPins pins() {
    return pins;
  }

  ClusterPin cluster() {
    return server.cluster(clusterId()).orElseThrow(PinnedTenant::forgotten);
  }

  ByteString zoneId() {
    return pins.pin().orElseThrow(PinnedTenant::forgotten).getZoneId();
  }

  /** Whether version 0.1.0 has sent this cluster the secret of the profile's key. */
  boolean hasHadLegacyKey() {
    return legacy().exist();
  }

  private LegacyPins legacy() {
    return server.legacy(clusterId());
  }

  private static Refusal forgotten() {
    return new Refusal(Reason.UNTRUSTED, "the server's pins have been removed");
  }
}

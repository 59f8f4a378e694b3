package dev.hapax.sdk.trust;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.client.BucketPin;
import dev.hapax.protocol.client.ClusterPin;
import dev.hapax.protocol.client.TenantPin;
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
    return pins.modeOf(bucket, tokenId);
  }

  /** Pins the mode that the user has asked for. */
  public void pinMode(String bucket, Mode mode) {
    pins.changeBucket(mode, bucket, old -> old.toBuilder().setMode(mode).build());
  }

  /** Resets the pin, so the next use takes whichever of the profile's keys the server names. */
  public void accept(String name, Mode mode, boolean legacyKey) {
    pins.changeBucket(mode, name, _ -> BucketPin.newBuilder().setMode(mode).build());
    if (legacyKey) {
      pins.acceptLegacyKey();
    }
  }

  /** Requires a later key for this name, since a former colleague may have the old one. */
  public void pinDeleted(Mode mode, String name) {
    pins.changeBucket(
        mode,
        name,
        old -> {
          ByteString floor =
              old.getKeySalt().isEmpty() ? ByteString.EMPTY : Bytes.successor(old.getKeySalt());
          return BucketPin.newBuilder().setKeySalt(floor).setOldestSalt(floor).build();
        });
  }

  public BackupPin backupsOf(String bucket) {
    return pins.backups(bucket);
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

  /** Returns whether the pins or the user say that version 0.1.0 sent the key's secret here. */
  boolean mayHaveLegacyKey() {
    return legacy().exist() || pins.pin().filter(TenantPin::getAcceptsLegacyKey).isPresent();
  }

  private LegacyPins legacy() {
    return server.legacy(clusterId());
  }

  private static Refusal forgotten() {
    return new Refusal(Reason.UNTRUSTED, "the server's pins have been removed");
  }
}

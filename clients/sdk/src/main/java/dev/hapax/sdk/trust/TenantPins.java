package dev.hapax.sdk.trust;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VolumeLimits;
import dev.hapax.protocol.client.BucketPin;
import dev.hapax.protocol.client.TenantPin;
import dev.hapax.protocol.keys.Mode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The pins of one tenant of one cluster: its zone, its buckets and its volumes. */
record TenantPins(Path profile, ByteString clusterId, ByteString tenantId) {
  /** Tokens are limited, because an identity provider issues a new one every hour or so. */
  private static final int MAX_TOKENS = 32;

  Optional<TenantPin> pin() {
    return PrivateFiles.read(folder().resolve("tenant"), Format.TENANT_PIN, TenantPin.parser());
  }

  boolean hasToken(String tokenId) {
    return pin().filter(it -> it.getTokenIdsList().contains(tokenId)).isPresent();
  }

  void pin(ByteString zoneId, Optional<String> tokenId) {
    List<String> tokens =
        Stream.concat(tokenId.stream(), pin().stream().flatMap(it -> it.getTokenIdsList().stream()))
            .distinct()
            .limit(MAX_TOKENS)
            .toList();
    write(
        pin().orElse(TenantPin.getDefaultInstance()).toBuilder()
            .setZoneId(zoneId)
            .clearTokenIds()
            .addAllTokenIds(tokens));
  }

  void acceptLegacyKey() {
    pin().ifPresent(it -> write(it.toBuilder().setAcceptsLegacyKey(true)));
  }

  void dropToken(String tokenId) {
    pin()
        .filter(it -> it.getTokenIdsList().contains(tokenId))
        .ifPresent(old ->
            write(
                old.toBuilder()
                    .clearTokenIds()
                    .addAllTokenIds(
                        old.getTokenIdsList().stream()
                            .filter(it -> !it.equals(tokenId))
                            .toList())));
  }

  /** Returns the pin, or an empty one. The mode only tells a volume from a bucket. */
  BucketPin bucket(Mode mode, String name) {
    return bucketIn(fileOf(mode, name));
  }

  private static BucketPin bucketIn(Path file) {
    return PrivateFiles.read(file, Format.BUCKET_PIN, BucketPin.parser())
        .orElse(BucketPin.getDefaultInstance());
  }

  Optional<Mode> modeOf(String bucket, String tokenId) {
    return PrivateFiles.read(fileOf(Mode.SEALED, bucket), Format.BUCKET_PIN, BucketPin.parser())
        .or(() -> Pins.legacyIn(profile, clusterId).bucket(bucket, tokenId))
        .map(BucketPin::getMode)
        .filter(mode -> mode != Mode.MODE_UNSPECIFIED);
  }

  void changeBucket(Mode mode, String name, UnaryOperator<BucketPin> change) {
    changeBucket(profile, fileOf(mode, name), change);
  }

  /** Writes nothing if nothing changes, because a profile's folder may be read-only. */
  static void changeBucket(Path profile, Path file, UnaryOperator<BucketPin> change) {
    if (!Files.exists(file) || !change.apply(bucketIn(file)).equals(bucketIn(file))) {
      PrivateFiles.locked(
          profile, () -> PrivateFiles.write(file, Format.BUCKET_PIN, change.apply(bucketIn(file))));
    }
  }

  void advanceBucket(Mode mode, String name, BucketPin seen) {
    changeBucket(mode, name, old -> merged(seen, old));
  }

  /** Takes the later salts. The mode is that of the newer key, or of the first pin in a tie. */
  static BucketPin merged(BucketPin first, BucketPin second) {
    BucketPin newer = Bytes.compare(first.getKeySalt(), second.getKeySalt()) >= 0 ? first : second;
    return newer.toBuilder()
        .setOldestSalt(
            Collections.max(List.of(first.getOldestSalt(), second.getOldestSalt()), Bytes::compare))
        .build();
  }

  private void write(TenantPin.Builder pin) {
    PrivateFiles.write(folder().resolve("tenant"), Format.TENANT_PIN, pin.build());
  }

  private Path fileOf(Mode mode, String name) {
    if (mode == Mode.VOLUME) {
      return folder().resolve("volumes").resolve(VolumeLimits.checkedName(name));
    }
    Refusal.require(name.matches(Limits.BUCKET_NAME), Limits.BUCKET_NAME_RULE);
    return folder().resolve("buckets").resolve(name);
  }

  BackupPin backups(String bucket) {
    Refusal.require(bucket.matches(Limits.BUCKET_NAME), Limits.BUCKET_NAME_RULE);
    return new BackupPin(profile, folder().resolve("backups").resolve(bucket));
  }

  private Path folder() {
    return Pins.folderOf(profile, clusterId).resolve(Bytes.hex(tenantId));
  }
}

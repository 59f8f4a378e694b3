package dev.hapax.sdk.trust;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VolumeLimits;
import dev.hapax.protocol.client.BucketPin;
import dev.hapax.protocol.client.ClusterPin;
import dev.hapax.protocol.encrypted.SavedProver;
import dev.hapax.protocol.keys.Mode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a client has settled about one server. Each pin is a file, so processes never share a write.
 */
public final class Pins {
  private final Path folder;

  Pins(Path folder) {
    this.folder = folder;
  }

  Optional<ClusterPin> cluster() {
    return PrivateFiles.read(folder.resolve("cluster"))
        .map(bytes -> Format.CLUSTER_PIN.decode(bytes, ClusterPin.parser()));
  }

  void pinCluster(ClusterPin pin) {
    PrivateFiles.write(folder.resolve("cluster"), Bytes.wrap(Format.CLUSTER_PIN.encode(pin)));
  }

  /**
   * Bucket names are per tenant, so this token's own pin comes first. Without one, any other
   * counts: the operator must not be able to shed a pin by handing out a new token.
   */
  public Optional<BucketPin> bucket(String name, String tokenId) {
    return ownBucket(name, tokenId)
        .or(() ->
            files().stream()
                .filter(file -> String.valueOf(file.getFileName()).startsWith(name + "@"))
                .findFirst()
                .flatMap(Pins::read));
  }

  /** This token's own pin, which no answer of the server may replace. */
  public Optional<BucketPin> ownBucket(String name, String tokenId) {
    return read(fileOf(name, tokenId));
  }

  public void pinBucket(String name, String tokenId, Mode mode, ByteString zoneId) {
    BucketPin pin = BucketPin.newBuilder().setMode(mode).setZoneId(zoneId).build();
    PrivateFiles.write(fileOf(name, tokenId), Bytes.wrap(Format.BUCKET_PIN.encode(pin)));
  }

  public void forgetBucket(String name, String tokenId) {
    delete(fileOf(name, tokenId));
  }

  public Optional<SavedProver> prover(String tokenId) {
    return PrivateFiles.read(proverFile(tokenId))
        .map(bytes -> Format.SAVED_PROVER.decode(bytes, SavedProver.parser()));
  }

  public void keepProver(String tokenId, SavedProver prover) {
    PrivateFiles.write(proverFile(tokenId), Bytes.wrap(Format.SAVED_PROVER.encode(prover)));
  }

  public void forgetAll() {
    files().forEach(Pins::delete);
  }

  private static Optional<BucketPin> read(Path file) {
    return PrivateFiles.read(file)
        .map(bytes -> Format.BUCKET_PIN.decode(bytes, BucketPin.parser()));
  }

  private Path fileOf(String bucket, String tokenId) {
    Refusal.require(
        bucket.equals(VolumeLimits.BUCKET) || bucket.matches(Limits.BUCKET_NAME),
        Limits.BUCKET_NAME_RULE);
    return folder.resolve(bucket + "@" + tokenId);
  }

  /** Its name keeps it out of an export: it is sealed to this machine. */
  private Path proverFile(String tokenId) {
    return folder.resolve("_prover-" + tokenId);
  }

  private List<Path> files() {
    try (Stream<Path> files = Files.list(folder)) {
      return files.sorted().toList();
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (IOException e) {
      throw PrivateFiles.failure("read", folder, e);
    }
  }

  private static void delete(Path file) {
    try {
      Files.deleteIfExists(file);
    } catch (IOException e) {
      throw PrivateFiles.failure("delete", file, e);
    }
  }
}

package dev.hapax.blobstore;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.ContainerIds;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The names of everything in the blob store. */
public final class BlobNames {
  public static final String CLUSTER = "keys/cluster";
  public static final String ZONE_KEYS = "keys/zones";
  public static final String TENANT_KEYS = "keys/tenants";

  /** This holds a folder for each tenant, with an empty blob for each revoked access key. */
  public static final String REVOKED_KEYS = "keys/revoked";

  public static final String CONTAINERS = "containers";

  /** A checkpoint exists once its file is here. Its parts come first. */
  public static final String CHECKPOINTS = "checkpoints/files";

  public static final String CHECKPOINT_PARTS = "checkpoints/parts";

  /** This holds an empty blob for each cycle that has swept since the last checkpoint. */
  public static final String SWEEPS = "checkpoints/sweeps";

  /** After a split, this holds an empty blob for each shard count that the cluster has had. */
  public static final String SHARD_COUNTS = "shard-counts";

  private static final Pattern NAME = Pattern.compile("[a-z0-9-]{1,64}(/[a-z0-9-]{1,64}){0,7}");
  private static final Pattern CONTAINER =
      Pattern.compile(CONTAINERS + "/[0-9a-f]{2}/[0-9a-f]{2}/([0-9a-f]{32})");
  private static final Pattern OF_CHECKPOINT =
      Pattern.compile("checkpoints/(?:files|parts|sweeps)/(\\d{13})(?:-.*)?");
  private static final Pattern REVOKED_KEY =
      Pattern.compile(REVOKED_KEYS + "/([0-9a-f]{32})/v1-([0-9a-f]{20})-(\\d{13})-(\\d{13})");
  private static final Pattern REVOKED_KEY_VERSION =
      Pattern.compile(REVOKED_KEYS + "/[0-9a-f]{32}/v(\\d+)-.*");

  /** A revoked access key, and the range of numbers of the checkpoints that may still hold it. */
  public record RevokedKey(ByteString tenantId, String keyId, long after, long upTo) {
    public boolean mayBeIn(long checkpoint) {
      return checkpoint > after && checkpoint <= upTo;
    }
  }

  private BlobNames() {}

  static boolean isValid(String name) {
    return NAME.matcher(name).matches();
  }

  static String checked(String name) {
    Refusal.require(isValid(name), "that is not a blob name");
    return name;
  }

  public static String shardCount(int count) {
    return String.format(Locale.ROOT, "%s/%03d", SHARD_COUNTS, count);
  }

  public static String zoneKey(ByteString id) {
    return ZONE_KEYS + "/" + hex(id);
  }

  public static String tenantKey(ByteString id) {
    return TENANT_KEYS + "/" + hex(id);
  }

  public static String revokedKeysOf(ByteString tenantId) {
    return REVOKED_KEYS + "/" + hex(tenantId);
  }

  public static String revokedKey(RevokedKey key) {
    return String.format(
        Locale.ROOT,
        "%s/v1-%s-%013d-%013d",
        revokedKeysOf(key.tenantId()),
        key.keyId().toLowerCase(Locale.ROOT),
        key.after(),
        key.upTo());
  }

  /** Parses the name of a revoked key's blob, or returns empty for any other name. */
  public static Optional<RevokedKey> revokedKeyIn(String name) {
    Matcher parts = REVOKED_KEY.matcher(name);
    return parts.matches()
        ? Optional.of(
            new RevokedKey(
                ByteString.fromHex(parts.group(1)),
                parts.group(2).toUpperCase(Locale.ROOT),
                Long.parseLong(parts.group(3)),
                Long.parseLong(parts.group(4))))
        : Optional.empty();
  }

  public static void requireKnownRevokedKey(String name) {
    Matcher parts = REVOKED_KEY_VERSION.matcher(name);
    if (parts.matches() && !parts.group(1).equals("1")) {
      throw new Refusal(
          Reason.UNKNOWN_VERSION,
          "the blob %s has version %s, and this build reads version 1"
              .formatted(name, parts.group(1)));
    }
  }

  public static String approval(ByteString measurement) {
    Refusal.require(measurement.size() == 32, "a measurement has 32 bytes");
    return "keys/builds/" + Bytes.hex(measurement);
  }

  public static String containersOf(int shard) {
    return CONTAINERS + "/" + HexFormat.of().toHexDigits((byte) shard);
  }

  /** The id's last byte is random, and spreads a shard's containers over folders. */
  public static String container(ByteString id) {
    String hex = hex(id);
    return containersOf(ContainerIds.shardOf(id))
        + "/"
        + hex.substring(hex.length() - 2)
        + "/"
        + hex;
  }

  /** Parses the name of a container's blob, or returns empty for any other name. */
  public static Optional<ByteString> containerId(String name) {
    Matcher parts = CONTAINER.matcher(name);
    return parts.matches()
        ? Optional.of(ByteString.fromHex(parts.group(1))).filter(id -> container(id).equals(name))
        : Optional.empty();
  }

  public static String checkpoint(long number) {
    return String.format(Locale.ROOT, "%s/%013d", CHECKPOINTS, number);
  }

  public static String checkpointPart(long number, int partition, int part) {
    return String.format(Locale.ROOT, "%s/%013d-%d-%d", CHECKPOINT_PARTS, number, partition, part);
  }

  public static String sweep(long number) {
    return String.format(Locale.ROOT, "%s/%013d", SWEEPS, number);
  }

  /** Parses the number in the name of a checkpoint's file or part, or of a sweep. */
  public static OptionalLong checkpointNumber(String name) {
    Matcher parts = OF_CHECKPOINT.matcher(name);
    return parts.matches() ? OptionalLong.of(Long.parseLong(parts.group(1))) : OptionalLong.empty();
  }

  private static String hex(ByteString id) {
    Refusal.require(id.size() == Limits.ID_BYTES, "an id has 16 bytes");
    return Bytes.hex(id);
  }
}

package dev.hapax.sdk.trust;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.KeyRefs;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.client.BucketPin;
import dev.hapax.protocol.client.ClientKey;
import dev.hapax.protocol.client.ClusterPin;
import dev.hapax.protocol.client.KeyExport;
import dev.hapax.protocol.client.SharedKey;
import dev.hapax.protocol.keys.Mode;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Exports and imports keys and pins. An import can only make a pin stricter. */
public final class KeyTransfer {
  private static final Pattern EXPORTED =
      Pattern.compile(
          "(memberships|shared)/[0-9a-f]{32}|servers/[0-9a-f]{32}/[a-z0-9+][\\w.@-]{0,127}"
              + "|clusters/[0-9a-f]{64}/(cluster|[0-9a-f]{32}/(tenant|(buckets|volumes|backups)/\\p{Alnum}[\\w.@-]{0,127}))");

  /** A salt begins with a time. A salt in the far future could leave no room for a later key. */
  private static final ByteString SALT_LIMIT = Bytes.of(Long.MAX_VALUE / 2);

  private final Keystore keystore;
  private final Path folder;

  KeyTransfer(Keystore keystore, Path folder) {
    this.keystore = keystore;
    this.folder = folder;
  }

  public KeyExport export(ClientKey key) {
    KeyExport.Builder export = KeyExport.newBuilder().setKey(key);
    if (!Files.exists(folder)) {
      return export.build();
    }
    try (Stream<Path> files = Files.walk(folder.toRealPath())) {
      for (Path file : files.toList()) {
        String name =
            folder.toRealPath().relativize(file).toString().replace(File.separatorChar, '/');
        if (EXPORTED.matcher(name).matches()) {
          PrivateFiles.read(file).ifPresent(content -> export.putFiles(name, content));
        }
      }
    } catch (IOException e) {
      throw PrivateFiles.failure("read", folder, e);
    }
    return export.build();
  }

  /** Imports the key and its pins, and returns the key's id. */
  public String importAll(KeyExport export) {
    Refusal.require(
        export.getFilesMap().keySet().stream().allMatch(EXPORTED.asMatchPredicate()),
        "the export holds an unknown kind of file");
    export.getFilesMap().forEach(this::requireSameCluster);
    keystore.storeIfAbsent(export.getKey());
    // Sorting puts a cluster's own pin before the stubs under its URLs.
    new TreeMap<>(export.getFilesMap()).forEach(this::merge);
    return Keystore.idOf(export.getKey());
  }

  /**
   * Imports a shared key with its cluster, tenant and bucket pins. Returns the current key's id.
   */
  public String importShare(SharedKey share, Consumer<String> notices) {
    ByteString clusterId = share.getCluster().getClusterId();
    List<ByteString> salts = share.getKeysList().stream().map(SharedKey.Key::getSalt).toList();
    Refusal.require(
        clusterId.size() == 32
            && share.getTenantId().size() == Limits.ID_BYTES
            && share.getKeysCount() > 0
            && share.getKeysList().stream().allMatch(it -> it.getSecret().size() == Key.BYTES)
            && salts.getFirst().size() == KeyRefs.SALT_BYTES
            && salts.stream().allMatch(it -> Bytes.compare(it, salts.getFirst()) <= 0)
            && Bytes.compare(share.getOldestSalt(), salts.getFirst()) <= 0
            && Bytes.compare(salts.getFirst(), SALT_LIMIT) < 0
            && Set.of(Mode.SEALED, Mode.CLIENT_ENCRYPTED, Mode.VOLUME).contains(share.getMode()),
        "the shared key is malformed");
    var tenant = new TenantPins(folder, clusterId, share.getTenantId());
    String what = KeySet.describe(share.getMode(), share.getName());
    Mode pinned =
        share.getMode() == Mode.VOLUME
            ? Mode.VOLUME
            : tenant.modeOf(share.getName(), "").orElse(Mode.GATEWAY);
    ServerTrust.requireTrusted(
        pinned == Mode.GATEWAY || pinned == share.getMode(),
        "the %s is pinned as %s; only if you know that it was deleted, run %s"
            .formatted(
                what,
                Enums.dashed(pinned),
                TenantKeyring.acceptCommand(share.getMode(), share.getName())));
    Pins.importCluster(folder, share.getCluster());
    for (SharedKey.Key key : share.getKeysList()) {
      ByteString id = KeySet.Entry.of(key).ref().getId();
      SharedKey alone = share.toBuilder().clearKeys().addKeys(key).build();
      var _ =
          PrivateFiles.writeNew(
              keystore.sharedFile(id), Bytes.wrap(Format.SHARED_KEY.encode(alone)));
    }
    if (tenant.pin().isEmpty()) {
      tenant.pin(share.getZoneId(), Optional.empty());
    }
    tenant.advanceBucket(
        share.getMode(),
        share.getName(),
        BucketPin.newBuilder()
            .setMode(share.getMode())
            .setKeySalt(salts.getFirst())
            .setOldestSalt(share.getOldestSalt())
            .build());
    notices.accept("Whoever made this file can read what you write to the " + what + ".");
    return Bytes.hex(KeySet.Entry.of(share.getKeys(0)).ref().getId());
  }

  /** Refuses another cluster at a known URL, or that URL's bucket pins would apply to it. */
  private void requireSameCluster(String name, ByteString content) {
    if (name.matches("servers/\\w+/cluster")) {
      ByteString theirs = Format.CLUSTER_PIN.decode(content, ClusterPin.parser()).getClusterId();
      PrivateFiles.read(folder.resolve(name), Format.CLUSTER_PIN, ClusterPin.parser())
          .ifPresent(ours ->
              ServerTrust.requireTrusted(
                  ours.getClusterId().equals(theirs),
                  "the export has the cluster %s at a URL where this profile has met %s; import it into a new profile"
                      .formatted(Bytes.hex(theirs), Bytes.hex(ours.getClusterId()))));
    }
  }

  private void merge(String name, ByteString content) {
    Path file = folder.resolve(name);
    if (name.matches("clusters/\\w+/cluster")) {
      Pins.importCluster(folder, Format.CLUSTER_PIN.decode(content, ClusterPin.parser()));
    } else if (!PrivateFiles.writeNew(file, content)
        && name.matches("clusters/.*/(buckets|volumes)/.*")) {
      BucketPin theirs = Format.BUCKET_PIN.decode(content, BucketPin.parser());
      TenantPins.changeBucket(folder, file, ours -> TenantPins.merged(ours, theirs));
    }
  }
}

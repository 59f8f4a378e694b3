package dev.hapax.sdk.trust;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.session.Memberships;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.Signatures;
import dev.hapax.protocol.Armor;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.KeyRefs;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.client.BucketPin;
import dev.hapax.protocol.client.ClientKey;
import dev.hapax.protocol.client.KeyExport;
import dev.hapax.protocol.client.Membership;
import dev.hapax.protocol.client.SharedKey;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Mode;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A profile's folder: the client's key, the keys that colleagues have shared, its memberships and
 * its pins. All of it is owner-only.
 */
public final class Keystore {
  private static final Pattern EXPORTED =
      Pattern.compile(
          "(memberships|shared)/[0-9a-f]{32}|servers/[0-9a-f]{32}/[a-z0-9+][\\w.@-]{0,127}"
              + "|clusters/[0-9a-f]{64}/(cluster|[0-9a-f]{32}/(tenant|(buckets|volumes)/\\p{Alnum}[\\w.@-]{0,127}))");

  private final Path folder;
  private final Path keyFile;

  public Keystore(Path folder) {
    this.folder = folder;
    keyFile = folder.resolve("client.key");
  }

  public static String idOf(ClientKey key) {
    return Bytes.hex(Memberships.memberId(key.getSigner().getPublicKey()));
  }

  public static ClientKey generate() {
    return ClientKey.newBuilder()
        .setSigner(Signatures.generate())
        .setRecipeSecret(Bytes.random(Key.BYTES))
        .build();
  }

  public Pins pinsOf(URI server) {
    return new Pins(folder, server);
  }

  /** Its own, or a shared one. */
  public boolean hasAnyKey() {
    return key().isPresent() || !PrivateFiles.list(folder.resolve("shared")).isEmpty();
  }

  public Optional<ClientKey> key() {
    try {
      return PrivateFiles.read(keyFile)
          .map(text -> Armor.decode(Format.CLIENT_KEY, text.toByteArray(), ClientKey.parser()));
    } catch (Refusal refusal) {
      throw Refusal.invalid(keyFile + ": " + refusal.getMessage());
    }
  }

  public ClientKey requireKey() {
    return key()
        .orElseThrow(() ->
            Refusal.invalid(
                "there is no key in "
                    + folder
                    + "; make one with hapax key new FILE, or bring yours with hapax key import FILE"));
  }

  public void requireNoKey() {
    key()
        .ifPresent(key -> {
          throw hasAnother(key);
        });
  }

  /** The key must have been backed up. */
  public void keepFirst(ClientKey key) {
    ByteString line = ByteString.copyFromUtf8(Armor.encode(Format.CLIENT_KEY, key) + "\n");
    if (!PrivateFiles.writeNew(keyFile, line) && !requireKey().equals(key)) {
      throw hasAnother(requireKey());
    }
  }

  /** The result holds that one key. */
  Optional<SharedKey> sharedKey(ByteString id) {
    return id.isEmpty()
        ? Optional.empty()
        : PrivateFiles.read(sharedFile(id), Format.SHARED_KEY, SharedKey.parser());
  }

  /**
   * Also pins the cluster, the tenant and the bucket as the colleague has them. Returns the current
   * key's id.
   */
  public String keep(SharedKey share) {
    ByteString clusterId = share.getCluster().getClusterId();
    Refusal.require(
        clusterId.size() == 32
            && share.getTenantId().size() == Limits.ID_BYTES
            && share.getKeysCount() > 0
            && share.getKeysList().stream().allMatch(it -> it.getSecret().size() == Key.BYTES)
            && share.getKeys(0).getSalt().size() == KeyRefs.SALT_BYTES
            && Set.of(Mode.SEALED, Mode.CLIENT_ENCRYPTED, Mode.VOLUME).contains(share.getMode()),
        "the shared key is malformed");
    var tenant = new TenantPins(folder, clusterId, share.getTenantId());
    BucketPin pin =
        tenant.bucket(share.getMode(), share.getName()).orElse(BucketPin.getDefaultInstance());
    for (SharedKey.Key key : share.getKeysList()) {
      ByteString id = KeySet.Entry.of(key).ref().getId();
      SharedKey alone = share.toBuilder().clearKeys().addKeys(key).build();
      var _ = PrivateFiles.writeNew(sharedFile(id), Bytes.wrap(Format.SHARED_KEY.encode(alone)));
    }
    Pins.learnCluster(folder, share.getCluster());
    if (tenant.pin().isEmpty()) {
      tenant.pin(share.getZoneId(), Optional.empty());
    }
    if (Bytes.compare(share.getKeys(0).getSalt(), pin.getKeySalt()) > 0) {
      tenant.pinBucket(
          share.getName(),
          pin.toBuilder().setMode(share.getMode()).setKeySalt(share.getKeys(0).getSalt()).build());
    }
    return Bytes.hex(KeySet.Entry.of(share.getKeys(0)).ref().getId());
  }

  public Optional<Membership> membership(ByteString zoneId) {
    return PrivateFiles.read(membershipFile(zoneId))
        .map(bytes -> Format.MEMBERSHIP.decode(bytes, Membership.parser()));
  }

  public void keep(Membership membership) {
    Refusal.require(membership.getZoneId().size() == Limits.ID_BYTES, "a zone id has 16 bytes");
    PrivateFiles.write(
        membershipFile(membership.getZoneId()), Bytes.wrap(Format.MEMBERSHIP.encode(membership)));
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

  /** Returns the key's id. */
  public String importAll(KeyExport export) {
    String id = idOf(export.getKey());
    Refusal.require(
        export.getFilesMap().keySet().stream().allMatch(EXPORTED.asMatchPredicate()),
        "the export holds an unknown kind of file");
    keepFirst(export.getKey());
    export
        .getFilesMap()
        .forEach((name, content) -> PrivateFiles.writeNew(folder.resolve(name), content));
    return id;
  }

  private static Refusal hasAnother(ClientKey key) {
    return new Refusal(
        Reason.ALREADY_EXISTS,
        "this profile has the key "
            + idOf(key)
            + ", and replacing it would lock its buckets; use another profile");
  }

  private Path sharedFile(ByteString id) {
    return folder.resolve("shared").resolve(Bytes.hex(id));
  }

  private Path membershipFile(ByteString zoneId) {
    return folder.resolve("memberships").resolve(Bytes.hex(zoneId));
  }
}

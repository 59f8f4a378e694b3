package dev.hapax.sdk.backup.store;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Padme;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.backup.Snapshot;
import dev.hapax.protocol.backup.SnapshotRef;
import dev.hapax.sdk.Retention;
import dev.hapax.sdk.SnapshotInfo;
import dev.hapax.sdk.VersionInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot's object. Its id is the start of its hash, so the log vouches for all that it leads
 * to.
 */
public final class StoredSnapshot {
  static final String FOLDER = "snapshots/";
  private static final Pattern NAME = Pattern.compile("(\\d{15})-([0-9a-f]{32})");

  private final BackupBucket bucket;
  private final SnapshotRef ref;

  /** The oldest first. Only someone who meant harm has written more than one. */
  private final List<VersionInfo> versions = new ArrayList<>();

  private volatile @Nullable Snapshot body;

  private StoredSnapshot(BackupBucket bucket, SnapshotRef ref) {
    this.bucket = bucket;
    this.ref = ref;
  }

  /** In the order of the log. Some may have never been added to it. */
  static List<StoredSnapshot> list(BackupBucket bucket, String prefix) {
    Map<String, StoredSnapshot> byName = new TreeMap<>();
    bucket.list(
        prefix,
        "",
        object -> {
          Matcher name = NAME.matcher(BackupBucket.nameIn(FOLDER, object));
          if (name.matches()) {
            SnapshotRef ref =
                SnapshotRef.newBuilder()
                    .setNumber(Long.parseLong(name.group(1)))
                    .setId(ByteString.fromHex(name.group(2)))
                    .build();
            byName
                .computeIfAbsent(name.group(), _ -> new StoredSnapshot(bucket, ref))
                .versions
                .addFirst(object);
          }
        });
    return List.copyOf(byName.values());
  }

  /** It is no snapshot until the record of that number adds it. */
  public static StoredSnapshot write(BackupBucket bucket, long number, Snapshot body) {
    ByteString bytes =
        Bytes.wrap(
            Format.BACKUP_SNAPSHOT.encode(
                body.toBuilder().setPadding(Padme.fieldFor(body.getSerializedSize())).build()));
    String name = FOLDER + Log.digitsOf(number) + "-" + Bytes.hex(idOf(bytes));
    bucket.add(name, bytes.toByteArray(), bytes.size());
    StoredSnapshot stored =
        list(bucket, name).stream()
            .findAny()
            .orElseGet(() ->
                new StoredSnapshot(
                    bucket, SnapshotRef.newBuilder().setNumber(number).setId(idOf(bytes)).build()));
    stored.body = body;
    return stored;
  }

  public SnapshotRef ref() {
    return ref;
  }

  public String id() {
    return Bytes.hex(ref.getId());
  }

  public boolean isLocked() {
    return versions.stream().anyMatch(BackupBucket::isLocked);
  }

  public Optional<Retention> retention() {
    return versions.stream().findFirst().flatMap(VersionInfo::retention);
  }

  /** Returns false if a lock keeps it. */
  public boolean delete() {
    return versions.stream().allMatch(bucket::delete);
  }

  public Snapshot body() {
    Snapshot known = body;
    if (known == null) {
      known = read();
      body = known;
    }
    return known;
  }

  public SnapshotInfo info() {
    return describe(id(), body());
  }

  public static SnapshotInfo describe(String id, Snapshot body) {
    return new SnapshotInfo(
        id,
        Times.instantOf(body.getTime()),
        body.getHost(),
        body.getPathsList(),
        body.getTagsList(),
        body.getFiles(),
        body.getBytes(),
        body.getProblems());
  }

  private Snapshot read() {
    Refusal failure = Refusal.damaged("it is not the one that the log names");
    for (VersionInfo version : versions) {
      try {
        ByteString bytes = bucket.read(version);
        if (idOf(bytes).equals(ref.getId())) {
          return Format.BACKUP_SNAPSHOT.decode(bytes, Snapshot.parser());
        }
      } catch (Refusal refusal) {
        refusal.rethrowUnlessDamage();
        failure = refusal;
      }
    }
    throw new Refusal(
        failure.reason(),
        "the snapshot %s cannot be read: %s".formatted(id(), failure.getMessage()),
        failure);
  }

  private static ByteString idOf(ByteString bytes) {
    return Bytes.sha256(bytes).substring(0, Limits.ID_BYTES);
  }
}

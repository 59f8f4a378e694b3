package dev.hapax.sdk.backup.store;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Padme;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.backup.LogRecord;
import dev.hapax.protocol.backup.Snapshot;
import dev.hapax.sdk.Retention;
import dev.hapax.sdk.SnapshotInfo;
import dev.hapax.sdk.VersionInfo;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A snapshot's object. Its id is a prefix of its hash, so the log authenticates its whole tree. */
public final class StoredSnapshot {
  private static final String FOLDER = "snapshots/";
  private static final Pattern NAME = Pattern.compile("(\\d{15})-([0-9a-f]{32})");

  private final BackupBucket bucket;
  private final ByteString id;

  /** The numbers of the log records that it was written for. A lost race adds a number. */
  private final NavigableSet<Long> numbers = new TreeSet<>();

  /** All objects with this id. A machine's key can add forged ones. */
  private final List<VersionInfo> versions = new ArrayList<>();

  private volatile @Nullable Snapshot body;

  private StoredSnapshot(BackupBucket bucket, ByteString id) {
    this.bucket = bucket;
    this.id = id;
  }

  /**
   * Lists the snapshots in the order in which they were written, because an intruder can choose a
   * name but not that time. Some may never have been added to the log.
   */
  public static List<StoredSnapshot> listAll(BackupBucket bucket) {
    return list(bucket, FOLDER);
  }

  private static List<StoredSnapshot> list(BackupBucket bucket, String prefix) {
    Map<ByteString, StoredSnapshot> byId = new LinkedHashMap<>();
    bucket.list(
        prefix,
        "",
        object -> {
          Matcher name = NAME.matcher(BackupBucket.nameIn(FOLDER, object));
          if (name.matches()) {
            StoredSnapshot snapshot =
                byId.computeIfAbsent(
                    ByteString.fromHex(name.group(2)), id -> new StoredSnapshot(bucket, id));
            snapshot.numbers.add(Long.valueOf(name.group(1)));
            snapshot.versions.addFirst(object);
          }
        });
    return byId.values().stream().sorted(Comparator.comparing(StoredSnapshot::written)).toList();
  }

  /** Writes the object, which becomes a snapshot only when the record of that number adds it. */
  public static StoredSnapshot write(BackupBucket bucket, long number, Snapshot body) {
    Snapshot.Builder padded = body.toBuilder().clearPadding();
    ByteString bytes =
        Bytes.wrap(
            Format.BACKUP_SNAPSHOT.encode(
                padded.setPadding(Padme.fieldFor(padded.build().getSerializedSize())).build()));
    String name = FOLDER + Log.digitsOf(number) + "-" + Bytes.hex(idOf(bytes));
    bucket.add(name, bytes.toByteArray());
    StoredSnapshot stored =
        list(bucket, name).stream()
            .findAny()
            .orElseGet(() -> new StoredSnapshot(bucket, idOf(bytes)));
    stored.body = body;
    return stored;
  }

  /** Returns the log record that adds this snapshot and closes its run. */
  public LogRecord record() {
    return LogRecord.newBuilder().setAdded(id).addClosedRuns(body().getRun()).build();
  }

  public ByteString rawId() {
    return id;
  }

  public String id() {
    return Bytes.hex(id);
  }

  public NavigableSet<Long> numbers() {
    return numbers;
  }

  public boolean isLocked() {
    return versions.stream().anyMatch(BackupBucket::isLocked);
  }

  public Optional<Retention> retention() {
    return versions.stream().findFirst().flatMap(VersionInfo::retention);
  }

  /** Deletes all versions, and returns false if one is locked. */
  public boolean delete() {
    return versions.stream().filter(it -> !bucket.delete(it)).toList().isEmpty();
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
        Times.timeOf(body),
        body.getHost(),
        body.getPathsList(),
        body.getTagsList(),
        body.getFiles(),
        body.getBytes(),
        body.getProblems());
  }

  private Instant written() {
    return versions.stream()
        .map(VersionInfo::modified)
        .min(Comparator.naturalOrder())
        .orElseThrow();
  }

  private Snapshot read() {
    Refusal failure = Refusal.damaged("it is not the one that the log names");
    for (VersionInfo version : versions) {
      try {
        ByteString bytes = bucket.read(version);
        if (idOf(bytes).equals(id)) {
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

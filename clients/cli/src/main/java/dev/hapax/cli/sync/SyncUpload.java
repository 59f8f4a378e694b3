package dev.hapax.cli.sync;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.hapax.cli.files.FileMetadata;
import dev.hapax.cli.files.FileStamp;
import dev.hapax.cli.files.FileStamp.Kind;
import dev.hapax.cli.files.KeyPaths;
import dev.hapax.cli.files.TargetFolder;
import dev.hapax.cli.objects.Location;
import dev.hapax.cli.output.Progress;
import dev.hapax.cli.sync.SyncDirection.Difference;
import dev.hapax.posix.Libc;
import dev.hapax.protocol.Bytes;
import dev.hapax.sdk.Batches;
import dev.hapax.sdk.Content;
import dev.hapax.sdk.CopyOptions;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.PutOptions;
import dev.hapax.sdk.SmallObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongConsumer;

/** A sync from a folder to a bucket. */
record SyncUpload(SyncContext sync, boolean deletes, boolean takesBatches)
    implements SyncDirection {
  /** A file, folder or link, with the metadata that its object is to have. */
  private record Source(String name, Path path, FileStamp stamp, Map<String, String> metadata) {}

  /** A small file, folder or link that is ready to be sent. */
  private record ReadFile(String name, SmallObject object, boolean showsEdits) {}

  SyncUpload(SyncContext sync, boolean deletes) {
    this(
        sync,
        deletes,
        !sync.dryRun() && sync.client().batches().canPut(sync.sides().remote().bucket()));
  }

  @Override
  public SyncPlan plan() {
    SyncPlan plan = SyncPlan.upload(sync.local(), sync.remote());
    Set<String> stored = SyncPlan.foldersOf(plan.surplus());
    stored.addAll(plan.surplus());
    Map<String, String> faults = new TreeMap<>();
    for (String name : plan.candidates()) {
      String other = SyncPlan.asOtherKind(name);
      if (!stored.contains(other)) {
        continue;
      }
      if (listed(name).kind() == Kind.LINK && Files.isDirectory(pathOf(name))) {
        // The files may have moved to another disk, and these objects may be their only backup.
        faults.put(
            name,
            "it is now a link to a folder, and links are not followed; the objects under "
                + other
                + " stay until you remove them with hapax rm");
      } else if (!deletes) {
        faults.put(
            name,
            "the bucket also has " + other + ", and no folder can hold both; --delete removes it");
      }
    }
    return plan.withFaults(faults);
  }

  @Override
  public long sizeOf(String name) {
    return sizeOf(listed(name));
  }

  @Override
  public boolean compares(String name) {
    ListedObject object = sync.remote().get(name);
    return object != null && object.size() == sizeOf(name);
  }

  @Override
  public boolean fitsBatch(String name) {
    return takesBatches && !compares(name) && sizeOf(name) <= Batches.MAX_OBJECT_BYTES;
  }

  @Override
  public Map<String, Difference> copyTogether(List<String> names) {
    Map<String, ReadFile> byKey = new LinkedHashMap<>();
    names.forEach(name -> readWhole(name).ifPresent(it -> byKey.put(it.object().key(), it)));
    List<SmallObject> objects = byKey.values().stream().map(ReadFile::object).toList();
    Map<String, Difference> copied = new LinkedHashMap<>();
    for (ObjectInfo stored : sync.client().batches().put(sync.sides().remote().bucket(), objects)) {
      ReadFile file = requireNonNull(byKey.get(stored.key()));
      String name = file.name();
      if (file.showsEdits()) {
        sync.cache().add(name, stored.etag(), listed(name));
      }
      copied.put(name, KeyPaths.isFolder(name) ? Difference.METADATA : Difference.CONTENT);
    }
    return copied;
  }

  /** Returns nothing if the file cannot be read, or is no longer as it was listed. */
  private Optional<ReadFile> readWhole(String name) {
    FileStamp stamp = listed(name);
    boolean isFolder = stamp.kind() == Kind.FOLDER;
    boolean showsEdits = isFolder || SyncCache.isPast(stamp.changed());
    try {
      Path path = pathOf(name);
      byte[] content = isFolder ? new byte[0] : Checksums.read(path, stamp);
      if (content.length != sizeOf(stamp) || !FileStamp.of(path).equals(stamp)) {
        return Optional.empty();
      }
      Map<String, String> metadata = FileMetadata.of(stamp).toMap();
      if (!isFolder) {
        metadata.put(Checksums.METADATA_NAME, Bytes.hex(Bytes.sha256(Bytes.wrap(content))));
      }
      var options = new PutOptions("", metadata, Optional.empty(), false);
      var object = new SmallObject(sync.objectOf(name).key(), ByteBuffer.wrap(content), options);
      return Optional.of(new ReadFile(name, object, showsEdits));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  @Override
  public Difference copy(String name, Progress progress) throws IOException {
    Path path = pathOf(name);
    FileStamp stamp = FileStamp.of(path);
    if (stamp.kind() != listed(name).kind()) {
      throw changed();
    }
    boolean isFolder = stamp.kind() == Kind.FOLDER;
    Difference whenAbsent = isFolder ? Difference.METADATA : Difference.CONTENT;
    ListedObject listed = sync.remote().get(name);
    boolean mayBeThere = listed != null && listed.size() == sizeOf(stamp);
    if (sync.dryRun() && !mayBeThere) {
      return whenAbsent;
    }
    // This is checked before the read, since an edit during the read must change the stamp.
    boolean showsEdits = isFolder || SyncCache.isPast(stamp.changed());
    Map<String, String> metadata = FileMetadata.of(stamp).toMap();
    if (!isFolder) {
      metadata.put(Checksums.METADATA_NAME, Checksums.ofFile(path, stamp));
    }
    var source = new Source(name, path, stamp, metadata);
    Optional<ObjectInfo> same = mayBeThere ? withSameContent(source) : Optional.empty();
    boolean isCurrent =
        same.filter(it -> it.metadata().entrySet().containsAll(metadata.entrySet())).isPresent();
    if (!sync.dryRun()) {
      requireUnchanged(source);
      ObjectInfo stored =
          same.isEmpty()
              ? send(source, progress)
              : isCurrent ? same.get() : replaceMetadata(source, same.get());
      if (showsEdits) {
        sync.cache().add(name, stored.etag(), stamp);
      }
    }
    return same.isEmpty() ? whenAbsent : isCurrent ? Difference.NONE : Difference.METADATA;
  }

  @Override
  public void delete(String name) {
    Location object = sync.objectOf(name);
    sync.client().delete(object.bucket(), object.key());
  }

  private Optional<ObjectInfo> withSameContent(Source source) throws IOException {
    ObjectInfo object = sync.head(source.name());
    if (source.stamp().kind() == Kind.FOLDER) {
      return Optional.of(object);
    }
    // Without a checksum the object must be read, which is worthwhile only if its time matches.
    boolean isSame =
        agreeOn(FileMetadata.TYPE, source, object)
            && (Checksums.isRecordedIn(object) || agreeOn(FileMetadata.MTIME, source, object))
            && Checksums.ofObject(sync, source.name(), object)
                .equals(source.metadata().get(Checksums.METADATA_NAME));
    return isSame ? Optional.of(object) : Optional.empty();
  }

  private ObjectInfo send(Source source, Progress progress) throws IOException {
    Location object = sync.objectOf(source.name());
    var options = new PutOptions("", source.metadata(), Optional.empty(), false);
    if (source.stamp().kind() != Kind.FILE) {
      byte[] content =
          source.stamp().kind() == Kind.LINK ? Libc.readLink(source.path()) : new byte[0];
      requireUnchanged(source);
      return sync.client().put(object.bucket(), object.key(), Content.ofBytes(content), options);
    }
    try (var file = FileChannel.open(source.path(), StandardOpenOption.READ, NOFOLLOW_LINKS)) {
      LongConsumer listener = progress.ofOneFile().andThen(at -> checkAtEnd(source, at));
      return sync.client().putFile(object.bucket(), object.key(), file, options, listener);
    }
  }

  /** The server copies the object onto itself, so no content is sent. */
  private ObjectInfo replaceMetadata(Source source, ObjectInfo present) {
    Map<String, String> metadata = new HashMap<>(present.metadata());
    metadata.putAll(source.metadata());
    CopyOptions options =
        CopyOptions.NONE
            .replacingMetadata(present.contentType(), metadata)
            .ifSourceMatch(present.etag());
    Location object = sync.objectOf(source.name());
    return sync.client()
        .copy(object.bucket(), object.key(), object.bucket(), object.key(), options);
  }

  /** Ends the upload before it is stored, if the checksum and the time are no longer the file's. */
  private static void checkAtEnd(Source source, long position) {
    try {
      if (position >= source.stamp().size()) {
        requireUnchanged(source);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void requireUnchanged(Source source) throws IOException {
    if (source.stamp().kind() != Kind.FOLDER
        && !FileStamp.of(source.path()).equals(source.stamp())) {
      throw changed();
    }
  }

  private static IOException changed() {
    return new IOException("it changed while it was being read; sync again");
  }

  private static boolean agreeOn(String field, Source source, ObjectInfo object) {
    return Objects.equals(source.metadata().get(field), object.metadata().get(field));
  }

  private static long sizeOf(FileStamp stamp) {
    return stamp.kind() == Kind.FOLDER ? 0 : stamp.size();
  }

  private Path pathOf(String name) {
    return new TargetFolder(sync.sides().folder()).pathOf(name);
  }

  private FileStamp listed(String name) {
    return requireNonNull(sync.local().entries().get(name));
  }
}

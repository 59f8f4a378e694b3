package dev.hapax.cli.sync;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.hapax.cli.files.Downloads;
import dev.hapax.cli.files.FileMetadata;
import dev.hapax.cli.files.FileStamp;
import dev.hapax.cli.files.FileStamp.Kind;
import dev.hapax.cli.files.KeyPaths;
import dev.hapax.cli.files.TargetFolder;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Progress;
import dev.hapax.cli.sync.SyncDirection.Difference;
import dev.hapax.posix.Libc;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.ObjectStream;
import dev.hapax.sdk.trust.PrivateFiles;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A sync from a bucket to a folder. */
final class SyncDownload implements SyncDirection {
  private final SyncContext sync;
  private final boolean deletes;
  private final TargetFolder target;
  private final Staging staging;
  private final FolderAttributes folders;
  private final SyncPlan plan;

  SyncDownload(SyncContext sync, boolean deletes) {
    this.sync = sync;
    this.deletes = deletes;
    target = new TargetFolder(sync.sides().folder());
    staging = new Staging(target, sync.report());
    folders = new FolderAttributes(sync, target);
    plan = withoutAliases(SyncPlan.download(sync.remote(), sync.local(), deletes), sync, target);
  }

  @Override
  public SyncPlan plan() {
    return plan;
  }

  @Override
  public long sizeOf(String name) {
    return listed(name).size();
  }

  @Override
  public void begin() throws IOException {
    if (!Files.isDirectory(target.root())) {
      // The root's mode is not stored, and may have been all that kept its files private.
      Files.createDirectories(requireNonNull(target.root().toAbsolutePath().getParent()));
      Files.createDirectory(target.root(), PrivateFiles.permissions(target.root(), "rwx------"));
    }
    List<String> surplus = deletes ? plan.surplus() : List.of();
    for (String name : Stream.concat(plan.candidates().stream(), surplus.stream()).toList()) {
      FileStamp stamp = sync.local().entries().get(name);
      if (stamp != null && stamp.kind() == Kind.FOLDER) {
        try {
          folders.keep(name, stamp);
        } catch (IOException e) {
          sync.report().failed(name, e);
        }
      }
    }
  }

  @Override
  public boolean compares(String name) {
    return KeyPaths.isFolder(name)
        || local(name).filter(it -> it.size() == sizeOf(name)).isPresent();
  }

  @Override
  public Difference copy(String name, Progress progress) throws IOException {
    Optional<String> obstructed = obstructedAbove(name, plan);
    if (obstructed.isEmpty()) {
      var _ = target.resolve(name);
    } else if (!deletes) {
      String obstacle = SyncPlan.asOtherKind(obstructed.get());
      throw Failure.failed(
          "the %s %s is in the way; --delete removes it"
              .formatted(local(obstacle).orElseThrow().kind(), target.pathOf(obstacle)));
    }
    if (KeyPaths.isFolder(name)) {
      return copyFolder(name);
    }
    Optional<FileStamp> present =
        local(name)
            .filter(it -> it.size() == sizeOf(name))
            .filter(it -> it.kind() == Kind.LINK || Files.isReadable(target.pathOf(name)));
    if (present.isPresent()) {
      boolean showsEdits = SyncCache.isPast(present.get().changed());
      ObjectInfo object = sync.head(name);
      if (hasSameContent(name, present.get(), object)) {
        return update(name, present.get(), object, showsEdits);
      }
    }
    if (!sync.dryRun()) {
      fetch(name, progress);
    }
    return Difference.CONTENT;
  }

  @Override
  public void delete(String name) throws IOException {
    Path path = target.resolve(name);
    FileStamp listed = local(name).orElseThrow();
    FileStamp now = FileStamp.of(path);
    // The file may have been written since. Its ctime is ignored, as deleting another hard link
    // moves it.
    if (!KeyPaths.isFolder(name)
        && !(now.size() == listed.size() && now.modified().equals(listed.modified()))) {
      throw Failure.failed("it changed during the sync, and is kept");
    }
    try {
      Files.delete(path);
    } catch (DirectoryNotEmptyException e) {
      throw Failure.failed("something was put into it during the sync, and it is kept");
    }
  }

  @Override
  public void finish(boolean deletedSurplus) {
    staging.finish(deletedSurplus);
    folders.finish();
  }

  private Difference copyFolder(String name) throws IOException {
    ObjectInfo object = sync.head(name);
    FileMetadata metadata = FileMetadata.of(object);
    if (!sync.dryRun()) {
      folders.set(name, prepare(name), metadata, object.etag());
    }
    boolean isSame =
        local(name)
            .filter(it -> metadata.mode().orElse(it.mode()) == it.mode())
            .filter(it -> metadata.modified().orElse(it.modified()).equals(it.modified()))
            .isPresent();
    return isSame ? Difference.NONE : Difference.METADATA;
  }

  private boolean hasSameContent(String name, FileStamp stamp, ObjectInfo object)
      throws IOException {
    FileMetadata metadata = FileMetadata.of(object);
    // Without a checksum the object must be read, which is worthwhile only if its time matches.
    return metadata.isLink() == (stamp.kind() == Kind.LINK)
        && (Checksums.isRecordedIn(object) || timeOf(name, metadata).equals(stamp.modified()))
        && Checksums.ofFile(target.pathOf(name), stamp)
            .equals(Checksums.ofObject(sync, name, object))
        && FileStamp.of(target.pathOf(name)).equals(stamp);
  }

  /** Gives a file that has the object's content its mode and time too. */
  private Difference update(String name, FileStamp stamp, ObjectInfo object, boolean showsEdits)
      throws IOException {
    FileMetadata metadata = FileMetadata.of(object);
    // A setuid bit that the user has set by hand stays.
    int mode =
        metadata.isLink() || metadata.mode().orElse(stamp.mode()) == stamp.mode()
            ? stamp.mode()
            : metadata.fileMode(Optional.empty()).orElseThrow();
    Instant modified = timeOf(name, metadata);
    boolean isSame = mode == stamp.mode() && modified.equals(stamp.modified());
    Path path = target.pathOf(name);
    if (!isSame && !sync.dryRun()) {
      if (mode != stamp.mode()) {
        Files.setAttribute(path, "unix:mode", mode, NOFOLLOW_LINKS);
      }
      Libc.setModified(path, modified);
    }
    if (metadata.hasSetuidOrSetgid() && mode != metadata.mode().orElseThrow()) {
      reportSetuid(name);
    } else if (!isSame) {
      remember(name, path, object);
    } else if (showsEdits) {
      sync.cache().add(name, object.etag(), stamp);
    }
    return isSame ? Difference.NONE : Difference.METADATA;
  }

  private void fetch(String name, Progress progress) throws IOException {
    try (ObjectStream stream = sync.get(name)) {
      FileMetadata metadata = FileMetadata.of(stream.info());
      Path path = prepare(name);
      Downloads.replace(path, progress.watch(stream), metadata, listed(name).modified());
      if (metadata.hasSetuidOrSetgid()) {
        reportSetuid(name);
      } else {
        remember(name, path, stream.info());
      }
    }
  }

  /** Caches the file if its time is far enough back that any later edit would change that time. */
  private void remember(String name, Path path, ObjectInfo object) throws IOException {
    FileStamp stamp = FileStamp.of(path);
    if (SyncCache.isPast(stamp.modified())) {
      sync.cache().add(name, object.etag(), stamp);
    }
  }

  private void reportSetuid(String name) {
    sync.report().skipped("the setuid or setgid bit of " + name);
  }

  private Path prepare(String name) throws IOException {
    Optional<String> obstructed = obstructedAbove(name, plan);
    return obstructed.isPresent() ? staging.prepare(obstructed.get(), name) : target.prepare(name);
  }

  /** Falls back on the listing's time, because the time of a read may have whole seconds only. */
  private Instant timeOf(String name, FileMetadata metadata) {
    return metadata.modified().orElse(listed(name).modified());
  }

  private ListedObject listed(String name) {
    return requireNonNull(sync.remote().get(name));
  }

  private Optional<FileStamp> local(String name) {
    return Optional.ofNullable(sync.local().entries().get(name));
  }

  private static Optional<String> obstructedAbove(String name, SyncPlan plan) {
    return SyncPlan.withParents(name).filter(plan.obstructed()::contains).findAny();
  }

  /** Spares files that a key reaches by another name, as on a case-insensitive disk. */
  private static SyncPlan withoutAliases(SyncPlan plan, SyncContext sync, TargetFolder target) {
    Set<Object> wanted =
        Stream.concat(plan.candidates().stream(), SyncPlan.foldersOf(plan.candidates()).stream())
            .filter(name -> !sync.local().entries().containsKey(name))
            .filter(name -> obstructedAbove(name, plan).isEmpty())
            .flatMap(name -> identityOf(target.pathOf(name)).stream())
            .collect(Collectors.toSet());
    return plan.withSurplus(
        plan.surplus().stream()
            .filter(name -> identityOf(target.pathOf(name)).filter(wanted::contains).isEmpty())
            .toList());
  }

  private static Optional<Object> identityOf(Path path) {
    try {
      return Optional.ofNullable(
          Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS).fileKey());
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}

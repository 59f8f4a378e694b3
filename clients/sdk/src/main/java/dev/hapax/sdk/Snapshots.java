package dev.hapax.sdk;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.sdk.backup.restore.ProtectedFolder;
import dev.hapax.sdk.backup.restore.Restore;
import dev.hapax.sdk.backup.store.History;
import dev.hapax.sdk.backup.store.PackReader;
import dev.hapax.sdk.backup.store.Packs;
import dev.hapax.sdk.backup.store.Repository;
import dev.hapax.sdk.backup.store.StoredSnapshot;
import dev.hapax.sdk.backup.tree.Diff;
import dev.hapax.sdk.backup.tree.StoredFile;
import dev.hapax.sdk.backup.tree.TreePath;
import dev.hapax.sdk.backup.tree.Trees;
import dev.hapax.sdk.transport.Failures;
import dev.hapax.sdk.trust.Pins;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A bucket's snapshots at one moment, from {@link Backups#snapshots}. It is thread-safe. */
public final class Snapshots {
  private record Readers(Packs packs, Trees trees, PackReader content) {}

  private final Repository repository;
  private final History history;
  private final Path profile;

  private @Nullable Readers readers;

  Snapshots(Repository repository, Path profile) {
    this.profile = profile;

    this.repository = repository;
    history = repository.history();
    history.warnOfInactive(repository.notices());
  }

  /** Lists the snapshots, oldest first, and fails if any is damaged. */
  public List<SnapshotInfo> list(SnapshotFilter filter) {
    return list(
        filter,
        damage -> {
          throw damage;
        });
  }

  /** Lists the snapshots, oldest first, and gives the listener those that are damaged. */
  public List<SnapshotInfo> list(SnapshotFilter filter, Consumer<HapaxException> damaged) {
    return Failures.get(() ->
        history
            .readAll((snapshot, damage) -> {
              // A missing snapshot may just have been forgotten.
              if (damage.reason() != Reason.NOT_FOUND || repository.history().has(snapshot)) {
                damaged.accept(Failures.of(damage));
              }
            })
            .stream()
            .map(StoredSnapshot::info)
            .filter(filter::matches)
            .sorted(Comparator.comparing(SnapshotInfo::time))
            .toList());
  }

  /** Finds a snapshot by its id, or by the start of its id. */
  public SnapshotInfo find(String id) {
    return Failures.get(() -> history.find(id).info());
  }

  /** Returns the newest snapshot. One dated in the future counts only if there is no other. */
  public SnapshotInfo latest(SnapshotFilter filter) {
    List<SnapshotInfo> newestFirst = list(filter).reversed();
    Instant soon = Instant.now().plus(Duration.ofDays(1));
    return newestFirst.stream()
        .filter(it -> it.time().isBefore(soon))
        .findFirst()
        .or(() -> newestFirst.stream().findFirst())
        .orElseThrow(() ->
            Failures.of(
                new Refusal(
                    Reason.NOT_FOUND,
                    "the bucket %s has no %ssnapshot"
                        .formatted(
                            repository.bucket().name(),
                            filter.equals(SnapshotFilter.ALL) ? "" : "such "))));
  }

  /** Returns the folder that holds the whole snapshot. */
  public SnapshotFile root(SnapshotInfo snapshot) {
    return Failures.get(() -> rootOf(snapshot));
  }

  /** Tells of each path that differs, in the order of a walk. */
  public void diff(SnapshotInfo before, SnapshotInfo after, Consumer<FileChange> each) {
    Failures.run(() -> Diff.of(rootOf(before), rootOf(after), each));
  }

  /**
   * Restores, on Linux only. It replaces the target's files of the same names, and leaves the rest.
   *
   * @throws IncompleteRestoreException at the end, if it has named any file to the listener
   */
  public RestoreResult restore(
      SnapshotInfo snapshot, Path target, RestoreOptions options, BackupListener listener)
      throws IOException {
    try {
      Backups.requireLinux();
      return new Restore(
              readers().packs(),
              history.find(snapshot.id()).body(),
              options,
              listener,
              new ProtectedFolder(Pins.folderIn(profile), repository.notices()))
          .into(target);
    } catch (Refusal refusal) {
      throw Failures.of(refusal);
    }
  }

  private StoredFile rootOf(SnapshotInfo snapshot) {
    return new StoredFile(
        readers().trees(),
        readers().content(),
        TreePath.ROOT,
        history.find(snapshot.id()).body().getRoot());
  }

  private synchronized Readers readers() {
    if (readers == null) {
      var packs = new Packs(repository.bucket());
      readers = new Readers(packs, new Trees(packs), new PackReader(packs));
    }
    return readers;
  }
}

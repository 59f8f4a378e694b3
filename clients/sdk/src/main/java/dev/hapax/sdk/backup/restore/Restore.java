package dev.hapax.sdk.backup.restore;

import static java.util.Objects.requireNonNull;

import dev.hapax.posix.FileStatus;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.backup.Entry;
import dev.hapax.protocol.backup.Snapshot;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.sdk.BackupListener;
import dev.hapax.sdk.IncompleteRestoreException;
import dev.hapax.sdk.RestoreOptions;
import dev.hapax.sdk.RestoreResult;
import dev.hapax.sdk.backup.store.BlockFetcher;
import dev.hapax.sdk.backup.store.PackReader;
import dev.hapax.sdk.backup.store.Packs;
import dev.hapax.sdk.backup.tree.Patterns;
import dev.hapax.sdk.backup.tree.TreePath;
import dev.hapax.sdk.backup.tree.Trees;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a snapshot into a folder. One thread walks the tree and makes the folders, and others
 * fetch and write the files. Every system call names one entry of an open folder, so no link can
 * lead outside the target.
 */
public final class Restore {
  /** A folder of the snapshot that the walk is in. */
  private static final class Level {
    private final Entry entry;
    private final TreePath path;
    private final Trees.Cursor<Entry> rest;
    private final Patterns includes;
    private final boolean isWanted;
    private @Nullable TargetFolder target;

    Level(
        Entry entry, TreePath path, Trees.Cursor<Entry> rest, Patterns includes, boolean isWanted) {
      this.entry = entry;
      this.path = path;
      this.rest = rest;
      this.includes = includes;
      this.isWanted = isWanted;
    }
  }

  private final Packs packs;
  private final Snapshot snapshot;
  private final ProtectedFolder kept;
  private final Trees trees;
  private final RestoreOptions options;
  private final BackupListener listener;
  private final Problems problems;
  private final ExistingFiles existing;
  private final HardLinks hardLinks = new HardLinks();

  /** The root comes first. */
  private final List<Level> levels = new ArrayList<>();

  private final BitSet matchedIncludes = new BitSet();
  private long files;
  private long bytes;

  public Restore(
      Packs packs,
      Snapshot snapshot,
      RestoreOptions options,
      BackupListener listener,
      ProtectedFolder kept) {
    this.snapshot = snapshot;
    this.kept = kept;
    this.packs = packs;
    this.options = options;
    this.listener = listener;
    trees = new Trees(new PackReader(packs, options.salvages()), _ -> {});
    problems = new Problems(listener);
    existing = new ExistingFiles(trees, problems);
  }

  public RestoreResult into(Path target) throws IOException {
    boolean wantsAll = options.includes().stream().allMatch(it -> it.startsWith("!"));
    Entry entry = snapshot.getRoot();
    levels.add(
        new Level(
            entry,
            TreePath.ROOT,
            trees.entriesOf(entry),
            Patterns.of(options.includes()),
            wantsAll));
    if (options.includes().isEmpty()) {
      listener.total(snapshot.getBytes());
    }
    TargetFolder root =
        TargetFolder.root(
            target, entry, new TargetFolder.Shared(problems, kept, snapshot.getRun()));
    levels.getFirst().target = root;
    // Hard links are looked up from the root, so it stays open until the last task has ended.
    root.retain();
    try (var fetcher = new BlockFetcher(packs, options.salvages())) {
      while (!levels.isEmpty()) {
        problems.throwIfFatal();
        step(fetcher, root);
      }
      fetcher.finish();
    } finally {
      leaveFrom(0);
      root.release();
    }
    requireComplete();
    return new RestoreResult(files, bytes);
  }

  private void step(BlockFetcher fetcher, TargetFolder root) {
    Level level = levels.getLast();
    Entry entry =
        level.rest.nextPastDamage(damage ->
            problems.report(
                level.path, "some or all of its entries are lost: " + damage.getMessage()));
    if (entry == null) {
      leaveFrom(levels.size() - 1);
      return;
    }
    boolean isFolder = FileStatus.isFolder(entry.getMode());
    Patterns includes = level.includes.after(entry.getName());
    boolean isWanted = includes.matches(isFolder, level.isWanted);
    includes.markMatching(isFolder, matchedIncludes);
    if (isFolder && (isWanted || includes.mayMatchBelow())) {
      levels.add(
          new Level(
              entry,
              level.path.resolve(entry.getName()),
              trees.entriesOf(entry),
              includes,
              isWanted));
    }
    if (isWanted && makeFolders(fetcher) && !isFolder) {
      restore(requireNonNull(level.target), entry, fetcher, root);
    }
  }

  /** Makes the folders that the walk is in. If one fails, leaves that folder and returns false. */
  private boolean makeFolders(BlockFetcher fetcher) {
    int depth = levels.size();
    while (levels.get(depth - 1).target == null) {
      depth--;
    }
    for (; depth < levels.size(); depth++) {
      Level level = levels.get(depth);
      TargetFolder parent = requireNonNull(levels.get(depth - 1).target);
      problems.attempt(
          level.path, () -> level.target = parent.open(level.entry, level.isWanted).orElse(null));
      fetcher.countFolder();
      if (level.target == null) {
        leaveFrom(depth);
        return false;
      }
    }
    return true;
  }

  private void leaveFrom(int depth) {
    while (levels.size() > depth) {
      TargetFolder target = levels.removeLast().target;
      if (target != null) {
        target.release();
      }
    }
  }

  private void restore(TargetFolder folder, Entry entry, BlockFetcher fetcher, TargetFolder root) {
    boolean isFile = FileStatus.isFile(entry.getMode());
    long size = isFile ? entry.getSize() : 0;
    files++;
    bytes += size;
    Optional<HardLinks.First> first = hardLinks.earlierNameOf(entry);
    if (first.isPresent()) {
      fetcher.add(
          null,
          new EntryTask(folder, entry, problems, () -> addName(root, first.get(), folder, entry)));
      return;
    }
    TreePath path = folder.path().resolve(Bytes.detach(entry.getName()));
    if (!isFile) {
      var task =
          new EntryTask(
              folder, entry, problems, () -> EntryTask.makeSpecial(folder, entry, problems));
      hardLinks.remember(entry, path, task.outcome());
      fetcher.add(null, task);
    } else if (existing.keep(folder, entry)) {
      listener.progress(size);
      hardLinks.remember(entry, path, CompletableFuture.completedFuture(true));
    } else {
      var writer = new FileRestorer(folder, entry, problems, listener::progress);
      hardLinks.remember(entry, path, writer.outcome());
      writer.start(trees, fetcher::add);
    }
  }

  /** Adds a hard link, or a copy where none is possible, as on exFAT or across file systems. */
  private void addName(TargetFolder root, HardLinks.First first, TargetFolder folder, Entry entry)
      throws IOException {
    var placement = new Placement(folder, entry, /* takesLong= */ false);
    if (HardLinks.link(root.descriptor(), first, folder.descriptor(), placement.initialName())) {
      placement.commit();
      listener.progress(entry.getSize());
    } else if (FileStatus.isFile(entry.getMode())) {
      var reader = new PackReader(packs, options.salvages());
      new FileRestorer(folder, entry, problems, listener::progress)
          .start(trees, (block, task) -> BlockFetcher.runNow(reader, block, task));
    } else {
      EntryTask.makeSpecial(folder, entry, problems);
    }
  }

  private void requireComplete() throws IOException {
    if (problems.count() > 0) {
      throw new IncompleteRestoreException(problems.count());
    }
    List<String> unmatched =
        IntStream.range(0, options.includes().size())
            .filter(i -> !matchedIncludes.get(i))
            .mapToObj(options.includes()::get)
            .filter(it -> !it.startsWith("!"))
            .toList();
    if (!unmatched.isEmpty()) {
      throw new Refusal(
          Reason.NOT_FOUND, "nothing in the snapshot matches " + String.join(", ", unmatched));
    }
  }
}

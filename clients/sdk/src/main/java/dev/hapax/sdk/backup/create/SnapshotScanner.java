package dev.hapax.sdk.backup.create;

import com.google.protobuf.ByteString;
import dev.hapax.posix.Descriptor;
import dev.hapax.posix.ErrnoException;
import dev.hapax.posix.FileStatus;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.backup.Entry;
import dev.hapax.protocol.backup.Snapshot;
import dev.hapax.sdk.BackupListener;
import dev.hapax.sdk.backup.store.PackFormat;
import dev.hapax.sdk.backup.store.Times;
import dev.hapax.sdk.backup.tree.TreePath;
import dev.hapax.sdk.backup.tree.Trees;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Builds a snapshot's tree from a walk. It reads only the files that differ from the parent. */
final class SnapshotScanner implements SourceWalk.Visitor, AutoCloseable {
  /** Some file systems count time in steps of two seconds, so a write may not change the time. */
  private static final Duration CLOCK_STEP = Duration.ofSeconds(3);

  private static final long MAX_WAITING_BYTES = 8 << 20;

  private final BlockWriter blocks;
  private final ContentWriter content;
  private final BackupListener listener;
  private final EntryFactory entries = new EntryFactory();
  private final ReadAhead steps = new ReadAhead();
  private final Entry parentRoot;
  private final boolean reportsFiles;

  /** The parent's entry is trusted for a file whose last change was before this time. */
  private final Instant settledBefore;

  private final Deque<Folder> open = new ArrayDeque<>();
  private final Snapshot.Builder snapshot = Snapshot.newBuilder();
  private long filesRead;

  /** Another machine's inodes and times say nothing about this one's files. */
  SnapshotScanner(
      BlockWriter blocks,
      Snapshot parent,
      boolean isOfThisHost,
      boolean reportsFiles,
      BackupListener listener) {
    this.reportsFiles = reportsFiles;
    this.blocks = blocks;
    this.listener = listener;
    content = new ContentWriter(blocks, listener::progress);
    parentRoot = parent.getRoot();
    settledBefore =
        isOfThisHost ? Times.instantOf(parent.getStarted()).minus(CLOCK_STEP) : Instant.MIN;
  }

  /** Returns a snapshot that has only the root and the counts. */
  Snapshot finish() {
    steps.finish();
    return snapshot.build();
  }

  long filesRead() {
    return filesRead;
  }

  @Override
  public void enter(SourceFile source, @Nullable Descriptor folder) {
    Entry.Builder entry =
        entries
            .of(source.name(), source.status())
            .setPassed(folder == null)
            .setFollowed(folder != null && source.follows());
    try {
      if (folder != null) {
        EntryFactory.addAttributes(entry, folder);
      } else if (source.follows()) {
        // A mount point is skipped, because its file system may hang.
        EntryFactory.addAttributesIfReadable(entry, source);
      }
    } catch (IOException e) {
      problem(source.displayPath(), e);
    }
    open.push(new Folder(entry));
  }

  @Override
  public void enterSynthetic(ByteString name) {
    open.push(
        new Folder(
            Entry.newBuilder().setName(name).setMode(FileStatus.S_IFDIR | 0755).setPassed(true)));
  }

  @Override
  public void leave() {
    Folder folder = open.pop();
    Folder above = open.peekFirst();
    steps.add(() -> {
      Entry entry = folder.entry.setContent(folder.list.finish()).build();
      if (above == null) {
        snapshot.setRoot(entry);
      } else {
        above.list.add(entry);
      }
    });
  }

  @Override
  public void visit(SourceFile source) throws IOException {
    Folder folder = open.getFirst();
    Entry old = folder.inParent(source.name());
    FileStatus status = source.status();
    if (status.changed().isBefore(settledBefore)
        && entries.describes(old, status)
        && blocks.reuseBlocksOf(old.getContent())) {
      Entry same = entries.renumbered(old, status);
      steps.add(() -> add(folder, same));
      listener.progress(status.identity().isFile() ? status.size() : 0);
    } else if (status.identity().isFile()) {
      read(source, folder, old);
    } else {
      Entry special = entries.ofSpecial(source).build();
      steps.add(() -> add(folder, special));
    }
  }

  /** Adds a stream as a file that only its owner may read and write. */
  void addStream(ByteString name, InputStream stream, Instant time) throws IOException {
    Entry.Builder entry =
        Entry.newBuilder()
            .setName(name)
            .setMode(FileStatus.S_IFREG | 0600)
            .setModified(Times.of(time));
    content.write(stream, entry, open.getFirst().inParent(name).getContent());
    filesRead++;
    add(open.getFirst(), entry.build());
  }

  @Override
  public void problem(TreePath path, IOException cause) {
    snapshot.setProblems(snapshot.getProblems() + 1);
    listener.problem(path.toString(), ErrnoException.reasonOf(cause));
  }

  @Override
  public void close() {
    steps.close();
  }

  private void read(SourceFile source, Folder folder, Entry old) throws IOException {
    if (old.getSize() > PackFormat.MAX_BLOCK_BYTES) {
      // A full index may have evicted the file's old blocks.
      blocks.addAllToIndex(old.getContent());
    }
    Descriptor file = source.openFile();
    FileStatus before;
    try {
      before = file.status();
      EntryFactory.requireType(before, FileStatus.S_IFREG);
    } catch (IOException e) {
      file.close();
      throw e;
    }
    steps.add(
        new FileRead(
            file,
            before,
            entries.of(source.name(), before),
            old.getContent(),
            content,
            (entry, problem) -> {
              if (problem != null) {
                problem(source.displayPath(), problem);
              }
              if (entry != null) {
                filesRead++;
                if (reportsFiles) {
                  listener.read(source.displayPath().toString(), entry.getSize());
                }
                add(folder, entry.build());
              }
            }),
        before.size());
    if (before.size() > MAX_WAITING_BYTES) {
      // Otherwise the files opened next would wait so long that they might change.
      steps.finish();
    }
  }

  private void add(Folder folder, Entry entry) {
    snapshot.setFiles(snapshot.getFiles() + 1);
    snapshot.setBytes(
        snapshot.getBytes() + (FileStatus.isFile(entry.getMode()) ? entry.getSize() : 0));
    folder.list.add(entry);
  }

  /** A folder whose entries are being gathered. */
  private final class Folder {
    private final Entry.Builder entry;
    private final TreeBuilder list = new TreeBuilder(blocks::addNode);
    private final Trees.Cursor<Entry> old;
    private @Nullable Entry nextOld;

    Folder(Entry.Builder entry) {
      this.entry = entry;
      old =
          blocks
              .trees()
              .entriesOf(open.isEmpty() ? parentRoot : open.getFirst().inParent(entry.getName()));
      advance();
    }

    /**
     * Returns the parent's entry, or an empty one if it is missing or damaged. Names must ascend.
     */
    Entry inParent(ByteString name) {
      while (nextOld != null && !nextOld.getName().equals(name)) {
        if (Bytes.compare(nextOld.getName(), name) > 0) {
          return Entry.getDefaultInstance();
        }
        advance();
      }
      Entry found = Objects.requireNonNullElse(nextOld, Entry.getDefaultInstance());
      advance();
      return found;
    }

    private void advance() {
      nextOld = old.nextPastDamage(_ -> {});
    }
  }
}

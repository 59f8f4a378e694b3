package dev.hapax.sdk.backup.create;

import com.google.protobuf.ByteString;
import dev.hapax.posix.Descriptor;
import dev.hapax.posix.ErrnoException;
import dev.hapax.posix.ExtendedAttributes;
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
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Builds a snapshot's tree from a walk, beside its parent's. It reads only the files that differ.
 */
final class Scanner implements SourceWalk.Visitor, AutoCloseable {
  /**
   * Some file systems count time in steps of two seconds, so a later write may leave it as it was.
   */
  private static final Duration CLOCK_STEP = Duration.ofSeconds(3);

  /** An entry must fit in a node. */
  private static final int MAX_ATTRIBUTE_BYTES = 1 << 20;

  private final BlockWriter blocks;
  private final ContentWriter content;
  private final BackupListener listener;
  private final Entry parentRoot;

  /** The parent has the last word on a file that has not changed since before this time. */
  private final Instant settledBefore;

  private final Deque<Folder> open = new ArrayDeque<>();

  /**
   * Device numbers change with each boot and each snapshot of a file system, and their order does
   * not.
   */
  private final Map<Long, Integer> fileSystems = new HashMap<>();

  private final Snapshot.Builder snapshot = Snapshot.newBuilder();
  private long filesRead;

  /** Another machine's inodes and times say nothing about this one's files. */
  Scanner(BlockWriter blocks, Snapshot parent, boolean isOfThisHost, BackupListener listener) {
    this.blocks = blocks;
    this.listener = listener;
    content = new ContentWriter(blocks, listener::progress);
    parentRoot = parent.getRoot();
    settledBefore =
        isOfThisHost ? Times.instantOf(parent.getStarted()).minus(CLOCK_STEP) : Instant.MIN;
  }

  /** With the root and the counts. */
  Snapshot result() {
    return snapshot.build();
  }

  long filesRead() {
    return filesRead;
  }

  @Override
  public void enter(SourceFile source, @Nullable Descriptor folder, boolean isAncestor) {
    Entry.Builder entry = entryOf(source.name(), source.status()).setAncestor(isAncestor);
    try {
      if (folder != null) {
        addAttributes(entry, folder);
      } else if (isAncestor) {
        addAttributesIfOpen(entry, source);
      }
    } catch (IOException e) {
      problem(source.shown(), e);
    }
    open.push(new Folder(entry));
  }

  @Override
  public void enterImaginary(ByteString name) {
    open.push(
        new Folder(
            Entry.newBuilder().setName(name).setMode(FileStatus.S_IFDIR | 0755).setAncestor(true)));
  }

  @Override
  public void leave() {
    Folder folder = open.pop();
    Entry entry = folder.entry.setContent(folder.entries.finish()).build();
    if (open.isEmpty()) {
      snapshot.setRoot(entry);
    } else {
      open.getFirst().entries.add(entry);
    }
  }

  @Override
  public void visit(SourceFile source) throws IOException {
    Entry old = open.getFirst().inParent(source.name());
    FileStatus status = source.status();
    if (isUnchanged(old, status) && blocks.inherit(old.getContent())) {
      Entry.Builder entry =
          entryOf(source.name(), status)
              .setSize(old.getSize())
              .setData(old.getData())
              .addAllAttributes(old.getAttributesList());
      add(old.hasContent() ? entry.setContent(old.getContent()) : entry);
      listener.progress(status.identity().isFile() ? status.size() : 0);
    } else if (status.identity().isFile()) {
      read(source, old);
    } else {
      add(describe(source));
    }
  }

  /** For a file that has no place on a disk. It is for its owner only. */
  void addStream(ByteString name, InputStream stream, Instant time) throws IOException {
    Entry.Builder entry =
        Entry.newBuilder()
            .setName(name)
            .setMode(FileStatus.S_IFREG | 0600)
            .setModified(Times.of(time));
    content.write(stream, entry);
    filesRead++;
    add(entry);
  }

  @Override
  public void problem(TreePath path, IOException cause) {
    snapshot.setProblems(snapshot.getProblems() + 1);
    listener.problem(path.toString(), ErrnoException.reasonOf(cause));
  }

  @Override
  public void close() {
    content.close();
  }

  private boolean isUnchanged(Entry old, FileStatus status) {
    return old.hasChanged()
        && status.changed().isBefore(settledBefore)
        && old.getInode() == status.identity().inode()
        && old.getMode() == status.mode()
        && old.getSize() == status.size()
        && Times.instantOf(old.getChanged()).equals(status.changed())
        && Times.instantOf(old.getModified()).equals(status.modified());
  }

  private void read(SourceFile source, Entry old) throws IOException {
    try (Descriptor file = source.openFile()) {
      FileStatus before = file.status();
      if (!before.identity().isFile()) {
        throw replaced();
      }
      if (old.getSize() > PackFormat.MAX_BLOCK_BYTES) {
        // A full index may have lost them.
        blocks.offerAll(old.getContent());
      }
      Entry.Builder entry = entryOf(source.name(), before);
      content.write(file, before, entry);
      try {
        addAttributes(entry, file);
        FileStatus after = file.status();
        if (entry.getSize() != after.size()
            || !after.changed().equals(before.changed())
            || !after.modified().equals(before.modified())) {
          throw new IOException(
              "it changed while it was being read, so its copy may not be consistent");
        }
      } catch (IOException e) {
        // Without that time, the next backup reads it again.
        entry.clearChanged();
        problem(source.shown(), e);
      }
      filesRead++;
      listener.read(source.shown().toString(), entry.getSize());
      add(entry);
    }
  }

  /** Of a link, a device, a pipe or a socket. */
  private Entry.Builder describe(SourceFile source) throws IOException {
    if (source.follows()) {
      return entryOf(source.name(), source.status());
    }
    try (Descriptor pinned = source.pin()) {
      FileStatus status = pinned.status();
      if (status.identity().type() != source.status().identity().type()) {
        throw replaced();
      }
      Entry.Builder entry = entryOf(source.name(), status);
      if (status.identity().isLink()) {
        entry.setData(Bytes.wrap(pinned.linkTarget())).setSize(entry.getData().size());
      }
      addAttributes(entry, pinned);
      return entry;
    }
  }

  private static IOException replaced() {
    return new IOException("it was replaced by another kind of file during the backup");
  }

  private Entry.Builder entryOf(ByteString name, FileStatus status) {
    Entry.Builder entry =
        Entry.newBuilder()
            .setName(name)
            .setMode(status.mode())
            .setUid(status.uid())
            .setGid(status.gid())
            .setModified(Times.of(status.modified()));
    if (!status.identity().isFolder()) {
      entry
          .setChanged(Times.of(status.changed()))
          .setInode(status.identity().inode())
          .setSpecial(status.special());
      if (status.links() > 1) {
        entry
            .setLinks(status.links())
            .setFileSystem(
                fileSystems.computeIfAbsent(status.identity().device(), _ -> fileSystems.size()));
      }
    }
    return entry;
  }

  /** A user may pass through a folder that it cannot open, and has not asked for that one. */
  private static void addAttributesIfOpen(Entry.Builder entry, SourceFile ancestor) {
    try (Descriptor folder = ancestor.openFolder()) {
      addAttributes(entry, folder);
    } catch (IOException e) {
      entry.clearAttributes();
    }
  }

  private static void addAttributes(Entry.Builder entry, Descriptor file) throws IOException {
    var attributes = new ExtendedAttributes(file);
    int bytes = 0;
    for (byte[] name : attributes.names()) {
      Optional<byte[]> value = attributes.get(name);
      if (value.isPresent()) {
        bytes += name.length + value.get().length;
        if (bytes > MAX_ATTRIBUTE_BYTES) {
          throw new IOException(
              "it has over 1 MiB of extended attributes, and only some were kept");
        }
        entry.addAttributesBuilder().setName(Bytes.wrap(name)).setValue(Bytes.wrap(value.get()));
      }
    }
  }

  private void add(Entry.Builder entry) {
    snapshot.setFiles(snapshot.getFiles() + 1);
    snapshot.setBytes(
        snapshot.getBytes() + (FileStatus.isFile(entry.getMode()) ? entry.getSize() : 0));
    open.getFirst().entries.add(entry.build());
  }

  /** A folder whose entries are being gathered. */
  private final class Folder {
    private final Entry.Builder entry;
    private final TreeBuilder entries = new TreeBuilder(blocks::addNode);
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
     * Names come in order. The result is an empty entry if the parent has none, or is damaged
     * there.
     */
    Entry inParent(ByteString name) {
      while (nextOld != null && Bytes.compare(nextOld.getName(), name) < 0) {
        advance();
      }
      return nextOld != null && nextOld.getName().equals(name)
          ? nextOld
          : Entry.getDefaultInstance();
    }

    private void advance() {
      nextOld = old.nextPastDamage(_ -> {});
    }
  }
}

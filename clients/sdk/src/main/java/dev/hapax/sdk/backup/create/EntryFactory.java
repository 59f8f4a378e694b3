package dev.hapax.sdk.backup.create;

import com.google.protobuf.ByteString;
import dev.hapax.posix.Descriptor;
import dev.hapax.posix.ExtendedAttributes;
import dev.hapax.posix.FileStatus;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.backup.Entry;
import dev.hapax.sdk.backup.store.Times;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Makes the entries for the files that a walk finds, without their content. */
final class EntryFactory {
  /** An entry must fit in a node. */
  private static final int MAX_ATTRIBUTE_BYTES = 1 << 20;

  /** File systems are numbered as found, because device numbers change with a boot or snapshot. */
  private final Map<Long, Integer> fileSystems = new HashMap<>();

  Entry.Builder of(ByteString name, FileStatus status) {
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
        entry.setLinks(status.links()).setFileSystem(fileSystemOf(status));
      }
    }
    return entry;
  }

  /** Returns whether the entry was made from this status. */
  boolean describes(Entry entry, FileStatus status) {
    return entry.hasChanged()
        && entry.getInode() == status.identity().inode()
        && entry.getMode() == status.mode()
        && entry.getSize() == status.size()
        && entry.getUid() == status.uid()
        && entry.getGid() == status.gid()
        && Times.instantOf(entry.getChanged()).equals(status.changed())
        && Times.instantOf(entry.getModified()).equals(status.modified());
  }

  /** Returns the entry with this walk's number for its file system, which may have changed. */
  Entry renumbered(Entry entry, FileStatus status) {
    return entry.getLinks() > 1
        ? entry.toBuilder().setFileSystem(fileSystemOf(status)).build()
        : entry;
  }

  /** Makes the entry of a link, a device, a pipe or a socket. */
  Entry.Builder ofSpecial(SourceFile source) throws IOException {
    if (source.follows()) {
      return of(source.name(), source.status());
    }
    try (Descriptor opened = source.openPath()) {
      FileStatus status = opened.status();
      requireType(status, source.status().identity().type());
      Entry.Builder entry = of(source.name(), status);
      if (status.identity().isLink()) {
        entry.setData(Bytes.wrap(opened.linkTarget())).setSize(entry.getData().size());
      }
      addAttributes(entry, opened);
      return entry;
    }
  }

  static void requireType(FileStatus status, int type) throws IOException {
    if (status.identity().type() != type) {
      throw new IOException("it was replaced by another kind of file during the backup");
    }
  }

  /** Ignores failure, because a user may traverse an ancestor folder without the right to read. */
  static void addAttributesIfReadable(Entry.Builder entry, SourceFile ancestor) {
    try (Descriptor folder = ancestor.openFolder()) {
      addAttributes(entry, folder);
    } catch (IOException e) {
      entry.clearAttributes();
    }
  }

  static void addAttributes(Entry.Builder entry, Descriptor file) throws IOException {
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

  private int fileSystemOf(FileStatus status) {
    return fileSystems.computeIfAbsent(status.identity().device(), _ -> fileSystems.size());
  }
}

package dev.hapax.sdk.backup.create;

import com.google.protobuf.ByteString;
import dev.hapax.chunking.FastCdc;
import dev.hapax.crypto.Key;
import dev.hapax.posix.Descriptor;
import dev.hapax.posix.FileStatus;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.backup.Block;
import dev.hapax.protocol.backup.Entry;
import dev.hapax.protocol.backup.Node;
import dev.hapax.sdk.backup.store.PackFormat;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Reads a file or a stream, and cuts it into blocks. */
final class ContentWriter {
  /** A file of up to this size is stored in its entry, because a block would cost more. */
  private static final int MAX_BYTES_IN_ENTRY = 256;

  private static final int MIN_BLOCK_BYTES = 256 * 1024;

  /** This mask ends a block 256 KiB past the minimum, on average. */
  private static final long MASK = -1L << (Long.SIZE - 18);

  /** All tenants share a gear table, so their blocks match. No host sees where a block ends. */
  private static final FastCdc CUTTER =
      new FastCdc(
          Key.of(Bytes.wrap(new byte[Key.BYTES])).expand(FastCdc.SECRET_BYTES, "backup gear"));

  /** A source of bytes, which returns 0 at its end. */
  private interface Source {
    int read(int offset, int most, long position) throws IOException;
  }

  private final BlockWriter blocks;
  private final LongConsumer progress;
  private final byte[] buffer = new byte[2 * PackFormat.MAX_BLOCK_BYTES];

  ContentWriter(BlockWriter blocks, LongConsumer progress) {
    this.blocks = blocks;
    this.progress = progress;
  }

  /** Returns whether the file is at most one block, and so can be read into memory. */
  static boolean isSmall(FileStatus status) {
    return status.size() <= MIN_BLOCK_BYTES && !mayHaveHoles(status);
  }

  private static boolean mayHaveHoles(FileStatus status) {
    return status.blocks() * 512 < status.size();
  }

  /** Writes a small file. {@code old} is the parent's content for the same path. */
  void write(byte[] bytes, ByteString hash, Entry.Builder entry, Node old) {
    entry.setSize(bytes.length);
    progress.accept(bytes.length);
    if (bytes.length <= MAX_BYTES_IN_ENTRY) {
      entry.setData(Bytes.wrap(bytes));
    } else {
      entry.setContent(Node.newBuilder().addBlocks(blocks.addSmallFile(bytes, hash, old)).build());
    }
  }

  /** Reads only up to the size in the status, because a log may grow faster than it is read. */
  void write(Descriptor file, FileStatus status, Entry.Builder entry, Node old) throws IOException {
    Source source = (offset, most, position) -> file.read(buffer, offset, most, position);
    long size = status.size();
    boolean mayHaveHoles = mayHaveHoles(status);
    var list = new TreeBuilder(blocks::addNode);
    EarlierBlocks earlier = blocks.earlierBlocksOf(old);
    long position = 0;
    while (position < size) {
      long start =
          mayHaveHoles
              ? Math.clamp(file.nextData(position).orElse(size), position, size)
              : position;
      if (start > position) {
        list.add(Block.newBuilder().setLength(start - position).build());
        progress.accept(start - position);
      }
      long end =
          mayHaveHoles && start < size
              ? Math.clamp(file.nextHole(start).orElse(size), start + 1, size)
              : size;
      position = cut(source, start, end, list, earlier, start == 0 && end == size ? entry : null);
      if (position < end) {
        break;
      }
    }
    finish(entry, position, list);
  }

  void write(InputStream stream, Entry.Builder entry, Node old) throws IOException {
    var list = new TreeBuilder(blocks::addNode);
    long size =
        cut(
            (offset, most, _) -> Math.max(0, stream.read(buffer, offset, most)),
            0,
            Long.MAX_VALUE,
            list,
            blocks.earlierBlocksOf(old),
            entry);
    finish(entry, size, list);
  }

  private static void finish(Entry.Builder entry, long size, TreeBuilder list) {
    entry.setSize(size);
    if (entry.getData().size() < size) {
      entry.setContent(list.finish());
    }
  }

  /** Returns the position reached. {@code whole} is the entry if the range is the whole file. */
  private long cut(
      Source source,
      long from,
      long to,
      TreeBuilder list,
      EarlierBlocks earlier,
      Entry.@Nullable Builder whole)
      throws IOException {
    long position = from;
    int filled = 0;
    for (boolean isLast = false; !isLast; ) {
      while (!isLast && filled < buffer.length) {
        int read =
            position == to
                ? 0
                : source.read(
                    filled, (int) Math.min(buffer.length - filled, to - position), position);
        filled += read;
        position += read;
        isLast = read == 0;
        progress.accept(read);
      }
      if (whole != null && position <= MAX_BYTES_IN_ENTRY) {
        whole.setData(ByteString.copyFrom(buffer, 0, filled));
        break;
      }
      int at = 0;
      while (filled - at >= (isLast ? 1 : PackFormat.MAX_BLOCK_BYTES)) {
        int length =
            CUTTER.cut(
                buffer,
                at,
                Math.min(filled - at, PackFormat.MAX_BLOCK_BYTES),
                MIN_BLOCK_BYTES,
                MASK);
        list.add(blocks.addBlock(buffer, at, length, position - filled + at, earlier));
        at += length;
      }
      filled -= at;
      System.arraycopy(buffer, at, buffer, 0, filled);
    }
    return position;
  }
}

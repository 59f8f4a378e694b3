package dev.hapax.sdk.backup.tree;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.backup.Block;
import dev.hapax.protocol.backup.Entry;
import dev.hapax.sdk.backup.store.PackReader;
import dev.hapax.sdk.transport.Failures;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A file's bytes. The longer the stream is read, the more blocks it fetches ahead. */
final class FileStream extends InputStream {
  private static final int MAX_AHEAD = 16;
  private static final int MAX_AHEAD_BYTES = 8 << 20;

  private final PackReader reader;
  private final Trees.Cursor<Block> blocks;
  private final long size;
  private final Deque<Block> fetched = new ArrayDeque<>();
  private int ahead = 1;
  private boolean isBroken;
  private long position;

  /** The current block holds the file from {@code start} to {@code end}. A hole has null bytes. */
  private long start;

  private long end;
  private byte @Nullable [] bytes;

  FileStream(Trees trees, PackReader reader, Entry file, long position) {
    this.reader = reader;
    this.position = position;
    size = file.getSize();
    blocks = trees.blocksOf(file);
    bytes = file.getData().toByteArray();
    end = bytes.length + blocks.skipNodesBefore(position);
  }

  @Override
  public int read() {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] buffer, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, buffer.length);
    if (length == 0 || position >= size) {
      return length == 0 ? 0 : -1;
    }
    if (position >= end) {
      Failures.run(this::nextBlock);
    }
    int taken = (int) Math.min(length, Math.min(end, size) - position);
    if (bytes == null) {
      Arrays.fill(buffer, offset, offset + taken, (byte) 0);
    } else {
      System.arraycopy(bytes, (int) (position - start), buffer, offset, taken);
    }
    position += taken;
    return taken;
  }

  private void nextBlock() {
    if (fetched.isEmpty()) {
      fetchAhead();
    }
    Block block = fetched.getFirst();
    bytes = Trees.isHole(block) ? null : reader.read(block);
    fetched.removeFirst();
    start = end;
    end += block.getLength();
  }

  private void fetchAhead() {
    long aheadBytes = 0;
    while (fetched.size() < ahead && aheadBytes < MAX_AHEAD_BYTES && end + aheadBytes < size) {
      Block block = next();
      if (fetched.isEmpty() && block.getLength() <= position - end) {
        end += block.getLength();
      } else if (block.getLength() > 0) {
        fetched.add(block);
        aheadBytes += block.getLength();
      }
    }
    ahead = Math.min(2 * ahead, MAX_AHEAD);
    reader.prefetch(List.copyOf(fetched));
  }

  /** Fails for good at a damaged node, because skipping it would shift all later bytes. */
  private Block next() {
    if (isBroken) {
      throw Refusal.damaged("the list of the file's blocks could not be read");
    }
    isBroken = true;
    Block block = blocks.next();
    if (block == null) {
      throw Refusal.damaged("the file has fewer bytes than its entry says");
    }
    isBroken = false;
    return block;
  }
}

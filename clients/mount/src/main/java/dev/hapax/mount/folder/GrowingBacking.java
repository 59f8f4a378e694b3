package dev.hapax.mount.folder;

import dev.hapax.mount.format.Backing;
import dev.hapax.mount.format.BackingFile;
import dev.hapax.mount.format.Layout;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A backing file that grows by a one-block hole before its first write. Maintenance restores a
 * file's time, so only its size tells rsync, or a backup, that it must be copied again.
 */
final class GrowingBacking implements Backing {
  private final BackingFile file;
  private boolean hasGrown;

  GrowingBacking(BackingFile file) {
    this.file = file;
  }

  @Override
  public void write(long position, ByteBuffer from) throws IOException {
    if (!hasGrown) {
      file.extend((Math.ceilDiv(file.size(), Layout.BLOCK) + 1) * Layout.BLOCK);
      // After a power cut, the next run finds nothing to write in a file that was finished.
      file.sync();
      hasGrown = true;
    }
    file.write(position, from);
  }

  @Override
  public void read(long position, ByteBuffer into) throws IOException {
    file.read(position, into);
  }

  @Override
  public long size() throws IOException {
    return file.size();
  }

  @Override
  public void truncate(long size) throws IOException {
    file.truncate(size);
  }

  @Override
  public void sync() throws IOException {
    file.sync();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}

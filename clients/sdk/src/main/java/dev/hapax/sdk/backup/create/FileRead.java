package dev.hapax.sdk.backup.create;

import com.google.protobuf.ByteString;
import dev.hapax.posix.Descriptor;
import dev.hapax.posix.FileStatus;
import dev.hapax.protocol.backup.Entry;
import dev.hapax.protocol.backup.Node;
import dev.hapax.sdk.backup.store.Hashes;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads one regular file that the walk has opened, and notices if it changes meanwhile. */
final class FileRead implements ReadAhead.Read {
  /** Receives the entry unless the file could not be read, and the problem if there is one. */
  interface Outcome {
    void accept(Entry.@Nullable Builder entry, @Nullable IOException problem);
  }

  private final Descriptor file;
  private final FileStatus before;
  private final Entry.Builder entry;
  private final Node old;
  private final ContentWriter content;
  private final Outcome outcome;

  private byte @Nullable [] bytes;
  private ByteString hash = ByteString.EMPTY;
  private @Nullable IOException problem;
  private boolean isClosed;

  /** {@code before} is the open file's status. {@code old} is the parent's content for its path. */
  FileRead(
      Descriptor file,
      FileStatus before,
      Entry.Builder entry,
      Node old,
      ContentWriter content,
      Outcome outcome) {
    this.file = file;
    this.before = before;
    this.entry = entry;
    this.old = old;
    this.content = content;
    this.outcome = outcome;
  }

  @Override
  public void prepare() {
    if (ContentWriter.isSmall(before)) {
      try {
        byte[] all = new byte[(int) before.size()];
        int length = file.read(all, 0, all.length, 0);
        hash = Hashes.of(all, 0, length);
        bytes = length == all.length ? all : Arrays.copyOf(all, length);
        finish(length);
      } catch (IOException e) {
        problem = e;
      }
      cancel();
    }
  }

  @Override
  public void run() {
    if (bytes != null) {
      content.write(bytes, hash, entry, old);
      outcome.accept(entry, problem);
    } else if (problem != null) {
      outcome.accept(null, problem);
    } else {
      readLarge();
    }
  }

  @Override
  public void cancel() {
    if (!isClosed) {
      isClosed = true;
      try {
        file.close();
      } catch (IOException e) {
        // The file has only been read, so nothing is lost.
      }
    }
  }

  private void readLarge() {
    try {
      content.write(file, before, entry, old);
      finish(entry.getSize());
      outcome.accept(entry, problem);
    } catch (IOException e) {
      outcome.accept(null, e);
    } finally {
      cancel();
    }
  }

  private void finish(long size) {
    try {
      EntryFactory.addAttributes(entry, file);
      FileStatus after = file.status();
      if (size != after.size()
          || !after.changed().equals(before.changed())
          || !after.modified().equals(before.modified())) {
        throw new IOException(
            "it changed while it was being read, so its copy may not be consistent");
      }
    } catch (IOException e) {
      // Without its change time, the next backup reads the file again.
      entry.clearChanged();
      problem = e;
    }
  }
}

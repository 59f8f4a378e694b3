package dev.hapax.sdk.resume;

import dev.hapax.sdk.Content;
import java.io.IOException;
import java.io.InputStream;
import java.util.OptionalLong;
import java.util.function.LongConsumer;

/**
 * A file of one part, as the content of one request. The server stores an object only when its
 * stream has ended, so the stream ends only if a second reading of the file gives the same bytes.
 */
public final class WholeFile implements Content {
  private final PartedFile file;
  private final LongConsumer progress;
  private volatile boolean hasChanged;

  public WholeFile(PartedFile file, LongConsumer progress) {
    this.file = file;
    this.progress = progress;
  }

  public boolean hasChanged() {
    return hasChanged;
  }

  @Override
  public OptionalLong size() {
    return OptionalLong.of(file.size());
  }

  @Override
  public InputStream open() {
    PartedFile.Part part = file.part(1, progress);
    InputStream bytes = part.open();
    return new InputStream() {
      private boolean isChecked;

      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
      }

      @Override
      public int read(byte[] buffer, int offset, int length) throws IOException {
        int read = isChecked ? -1 : bytes.read(buffer, offset, length);
        if (read < 0 && !isChecked) {
          if (!part.digest().equals(file.digestOf(1))) {
            hasChanged = true;
            throw PartedFile.changed();
          }
          isChecked = true;
        }
        return read;
      }
    };
  }
}

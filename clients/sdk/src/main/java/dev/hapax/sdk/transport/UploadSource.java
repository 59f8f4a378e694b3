package dev.hapax.sdk.transport;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.sdk.Content;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An upload's content across its attempts. It tells a failed read from a failed send. */
public final class UploadSource {
  private final Content content;
  private final List<Hint> hints;
  private volatile @Nullable Refusal lastFailure;
  private volatile @Nullable Refusal readFailure;

  public UploadSource(Content content) {
    this(content, List.of());
  }

  public UploadSource(Content content, List<Hint> hints) {
    this.content = content;
    this.hints = hints;
  }

  public <T> T attempt(Supplier<T> upload) {
    try {
      return upload.get();
    } catch (Refusal refusal) {
      lastFailure = refusal;
      if (readFailure != null) {
        throw Failures.of(readFailure);
      }
      throw refusal;
    }
  }

  OptionalLong size() {
    return content.size();
  }

  List<Hint> hints() {
    return hints;
  }

  /** Starts an attempt. Its first read opens the content, so an earlier refusal uses none up. */
  Attempt open() {
    return new Attempt();
  }

  public final class Attempt extends InputStream {
    private @Nullable InputStream stream;
    private volatile boolean closed;
    private long count;

    public long count() {
      return count;
    }

    /** Returns less than the block's length only at the end. */
    public int fill(byte[] block) {
      try {
        return readNBytes(block, 0, block.length);
      } catch (IOException e) {
        throw new Refusal(Reason.INVALID, "could not read the content: " + e.getMessage(), e);
      }
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      if (closed) {
        throw new IOException("the attempt is over");
      }
      try {
        int read = opened().read(buffer, offset, length);
        count += Math.max(read, 0);
        long expected = content.size().orElse(count);
        if (count > expected || (read < 0 && count < expected)) {
          throw new IOException("its size changed while it was being read");
        }
        return read;
      } catch (IOException e) {
        if (!closed && readFailure == null) {
          readFailure =
              new Refusal(Reason.INVALID, "could not read the content: " + e.getMessage(), e);
        }
        throw e;
      }
    }

    private synchronized InputStream opened() throws IOException {
      if (stream == null) {
        try {
          stream = content.open();
        } catch (IOException e) {
          // The stream cannot be opened again, so the last attempt's failure is the real cause.
          readFailure = lastFailure;
          throw e;
        }
      }
      return stream;
    }

    @Override
    public synchronized void close() {
      closed = true;
      try {
        if (stream != null) {
          stream.close();
        }
      } catch (IOException e) {
        // All that was wanted of it has been read.
      }
    }
  }
}

package dev.hapax.sdk;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.sdk.transport.Retries;
import dev.hapax.sdk.transport.Transfers;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * An object's bytes. A broken connection is resumed where it broke, as long as the object is the
 * same version. The stream ends only after the last byte; any other end is a {@link
 * HapaxException}.
 */
public final class ObjectStream extends InputStream {
  private final LongFunction<Transfers.Reading> opener;
  private final Retries retries;
  private final ObjectInfo info;
  private final long end;
  private Transfers.@Nullable Reading reading;
  private long position;
  private boolean closed;

  ObjectStream(LongFunction<Transfers.Reading> opener, Retries retries, long start, long length) {
    this.opener = opener;
    this.retries = retries;
    Transfers.Reading first = retries.get(() -> opener.apply(start));
    reading = first;
    info = first.info();
    position = start;
    end = start + Math.clamp(info.size() - start, 0, length);
  }

  public ObjectInfo info() {
    return info;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, buffer.length);
    if (closed) {
      throw new IOException("the stream is closed");
    }
    if (length == 0 || position == end) {
      return length == 0 ? 0 : -1;
    }
    int read = retries.get(() -> readSome(buffer, offset, (int) Math.min(length, end - position)));
    position += read;
    return read;
  }

  private int readSome(byte[] buffer, int offset, int length) {
    try {
      if (reading == null) {
        reading = opener.apply(position);
        if (!reading.info().etag().equals(info.etag())) {
          throw new Refusal(
              Reason.PRECONDITION_FAILED, "the object was replaced while it was being read");
        }
      }
      return reading.read(buffer, offset, length);
    } catch (Refusal refusal) {
      drop();
      throw refusal;
    }
  }

  private void drop() {
    if (reading != null) {
      reading.close();
      reading = null;
    }
  }

  @Override
  public void close() {
    closed = true;
    drop();
  }
}

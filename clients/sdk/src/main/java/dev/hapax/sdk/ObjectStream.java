package dev.hapax.sdk;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.sdk.transport.ObjectRef;
import dev.hapax.sdk.transport.Retries;
import dev.hapax.sdk.transport.Transfers;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An object's bytes. A broken connection is resumed where it broke, as long as the bucket still has
 * the same version. The stream ends only after the last byte; any other end is a {@link
 * HapaxException}.
 */
public final class ObjectStream extends InputStream {
  private final Buckets buckets;
  private final Retries retries;
  private final ObjectInfo info;
  private final boolean versionNamed;

  /** This names the version by its id if it has one, so a newer version does not end the read. */
  private final ObjectRef opened;

  private final long end;
  private Transfers.@Nullable Reading reading;
  private long position;
  private boolean closed;

  ObjectStream(Buckets buckets, Retries retries, ObjectRef object, long start, long length) {
    if (start < 0 || length < 0) {
      throw new IllegalArgumentException("a range has no negative start or length");
    }
    this.buckets = buckets;
    this.retries = retries;
    Transfers.Reading first =
        retries.get(() -> buckets.transfersOf(object.bucket()).get(object, start, length));
    reading = first;
    info = first.info();
    versionNamed = object.versionId().isPresent();
    opened = new ObjectRef(object.bucket(), object.key(), info.versionId().or(object::versionId));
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
        reading = buckets.transfersOf(opened.bucket()).get(opened, position, end - position);
        if (!reading.info().etag().equals(info.etag())) {
          throw replaced();
        }
      }
      return reading.read(buffer, offset, length);
    } catch (Refusal refusal) {
      drop();
      throw refusal.reason() == Reason.NO_SUCH_VERSION && !versionNamed ? replaced() : refusal;
    }
  }

  private static Refusal replaced() {
    return new Refusal(
        Reason.PRECONDITION_FAILED, "the object was replaced while it was being read");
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

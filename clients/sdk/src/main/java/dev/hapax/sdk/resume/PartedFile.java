package dev.hapax.sdk.resume;

import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.sdk.Content;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** An open file, cut into parts that are numbered from 1. */
public final class PartedFile {
  private static final int BUFFER_BYTES = 256 * 1024;

  private final FileChannel channel;
  private final long size;
  private final long partBytes;

  public PartedFile(FileChannel channel, long leastPartBytes) throws IOException {
    this.channel = channel;
    size = channel.size();
    partBytes = Math.max(leastPartBytes, Math.ceilDiv(size, Limits.MAX_PARTS));
  }

  public long size() {
    return size;
  }

  public long partBytes() {
    return partBytes;
  }

  public int parts() {
    return Math.toIntExact(Math.max(1, Math.ceilDiv(size, partBytes)));
  }

  public long endOf(int number) {
    return Math.min(size, number * partBytes);
  }

  /**
   * Returns a part. The listener is given the file position that reading has reached. An {@link
   * UncheckedIOException} from the listener fails the read, and so the upload.
   */
  public Part part(int number, LongConsumer progress) {
    return new Part(number, progress);
  }

  public boolean hasChangedSize() throws IOException {
    return channel.size() != size;
  }

  public static IOException changed() {
    return new IOException("the file changed while it was being read; put it again");
  }

  /** Returns the digest of the part's current bytes. */
  public String digestOf(int number) throws IOException {
    Part part = part(number, _ -> {});
    try (InputStream bytes = part.open()) {
      byte[] buffer = new byte[(int) Math.min(BUFFER_BYTES, size + 1)];
      while (bytes.read(buffer) >= 0) {
        // Reading feeds the digest.
      }
    }
    return part.digest();
  }

  /** Returns the digest of the stream's next bytes, as many as the part has. */
  public String digestOf(int number, InputStream other) throws IOException {
    MessageDigest digest = Bytes.newSha256();
    byte[] buffer = new byte[BUFFER_BYTES];
    for (long left = endOf(number) - endOf(number - 1); left > 0; left -= BUFFER_BYTES) {
      digest.update(buffer, 0, other.readNBytes(buffer, 0, (int) Math.min(left, BUFFER_BYTES)));
    }
    return HexFormat.of().formatHex(digest.digest());
  }

  public final class Part implements Content {
    private final int number;
    private final LongConsumer progress;
    private volatile @Nullable MessageDigest lastReading;

    private Part(int number, LongConsumer progress) {
      this.number = number;
      this.progress = progress;
    }

    @Override
    public InputStream open() {
      MessageDigest digest = Bytes.newSha256();
      lastReading = digest;
      // The last part runs to the file's current end, so that growth is detected.
      return new Slice(
          endOf(number - 1), number == parts() ? Long.MAX_VALUE : endOf(number), digest, progress);
    }

    @Override
    public OptionalLong size() {
      return OptionalLong.of(endOf(number) - endOf(number - 1));
    }

    /** Returns the digest of the bytes that the last attempt read. */
    public String digest() {
      return HexFormat.of().formatHex(Objects.requireNonNull(lastReading).digest());
    }
  }

  private final class Slice extends InputStream {
    private final long end;
    private final MessageDigest digest;
    private final LongConsumer progress;
    private long position;

    Slice(long start, long end, MessageDigest digest, LongConsumer progress) {
      position = start;
      this.end = end;
      this.digest = digest;
      this.progress = progress;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      if (position == end) {
        return length == 0 ? 0 : -1;
      }
      int read =
          channel.read(
              ByteBuffer.wrap(buffer, offset, (int) Math.min(length, end - position)), position);
      if (read > 0) {
        digest.update(buffer, offset, read);
        position += read;
        try {
          progress.accept(position);
        } catch (UncheckedIOException e) {
          throw Objects.requireNonNull(e.getCause());
        }
      }
      return read;
    }
  }
}

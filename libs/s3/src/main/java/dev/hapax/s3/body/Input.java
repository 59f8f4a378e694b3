package dev.hapax.s3.body;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.hapax.http.Source;
import dev.hapax.s3.wire.S3Error;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;

/** A body with a little look-ahead, for the framing in it. No call waits longer than it is told. */
final class Input {
  static final int BUFFER_BYTES = 16 * 1024;

  private final Source source;
  private final byte[] buffer = new byte[BUFFER_BYTES];
  private int start;
  private int end;
  private boolean ended;

  Input(Source source) {
    this.source = source;
  }

  /** Returns whether the whole body has been consumed. */
  boolean isOver() {
    return ended && start == end;
  }

  /** As {@link Source#read}. */
  int read(byte[] into, int offset, int length, Duration patience) {
    if (start == end) {
      int read = ended ? -1 : source.read(into, offset, length, patience);
      ended = read < 0;
      return read;
    }
    int taken = Math.min(length, end - start);
    System.arraycopy(buffer, start, into, offset, taken);
    start += taken;
    return taken;
  }

  /**
   * Without its end, and with a char for each byte. Empty if it has not all come yet, or nothing is
   * left.
   */
  Optional<String> line(Duration patience) {
    byte[] lineFeed = {'\n'};
    int at = indexOf(lineFeed);
    if (at < 0) {
      if (end - start == buffer.length) {
        throw S3Error.badRequest("a line of the body's framing is too long");
      }
      fill(patience);
      at = indexOf(lineFeed);
    }
    if (at < 0 && (!ended || isOver())) {
      return Optional.empty();
    }
    int stop = at < 0 ? end : at;
    String line = new String(buffer, start, stop - start, ISO_8859_1);
    start = Math.min(end, stop + 1);
    return Optional.of(line.endsWith("\r") ? line.substring(0, line.length() - 1) : line);
  }

  /** Reads what lies before the marker. At the marker it passes that, and returns -1. */
  int readUntil(byte[] marker, byte[] into, int offset, int length, Duration patience) {
    if (end - start < 2 * marker.length && indexOf(marker) < 0) {
      fill(patience);
    }
    int at = indexOf(marker);
    if (at == start) {
      start += marker.length;
      return -1;
    }
    if (at < 0 && ended) {
      throw incomplete();
    }
    int clear = (at < 0 ? end - marker.length + 1 : at) - start;
    return clear <= 0 ? 0 : read(into, offset, Math.min(length, clear), patience);
  }

  static S3Error incomplete() {
    return new S3Error(400, "IncompleteBody", "the body ends before it should; nothing was stored");
  }

  private void fill(Duration patience) {
    System.arraycopy(buffer, start, buffer, 0, end - start);
    end -= start;
    start = 0;
    int read = ended ? -1 : source.read(buffer, end, buffer.length - end, patience);
    ended = read < 0;
    end += Math.max(read, 0);
  }

  private int indexOf(byte[] marker) {
    for (int at = start; at <= end - marker.length; at++) {
      if (buffer[at] == marker[0]
          && Arrays.equals(buffer, at, at + marker.length, marker, 0, marker.length)) {
        return at;
      }
    }
    return -1;
  }
}

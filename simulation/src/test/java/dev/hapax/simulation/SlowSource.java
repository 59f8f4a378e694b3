package dev.hapax.simulation;

import com.google.protobuf.ByteString;
import dev.hapax.http.Source;
import dev.hapax.protocol.Limits;
import java.time.Duration;
import java.util.OptionalLong;

/** An upload's body. Past the size of a small upload it may stall, which closes a window. */
final class SlowSource implements Source {
  private static final int PIECE_BYTES = 16 * 1024;

  private final Run run;
  private final ByteString bytes;
  private final boolean stalls;
  private int position;
  private int pollsToMiss;

  SlowSource(Run run, ByteString bytes, boolean stalls) {
    this.run = run;
    this.bytes = bytes;
    this.stalls = stalls;
  }

  /** The uploader feeds blocks of this size. A low hint gives several windows for few bytes. */
  OptionalLong sizeHint() {
    return OptionalLong.of(stalls ? Math.min(bytes.size(), PIECE_BYTES) : bytes.size());
  }

  @Override
  public int read(byte[] buffer, int offset, int length, Duration patience) {
    if (pollsToMiss > 0) {
      pollsToMiss--;
      run.scheduler.pause(patience);
      return 0;
    }
    if (position == bytes.size()) {
      return -1;
    }
    int count = Math.min(length, bytes.size() - position);
    bytes.substring(position, position + count).copyTo(buffer, offset);
    position += count;
    if (stalls && position > Limits.SMALL_BYTES && run.oneIn(2)) {
      pollsToMiss = run.random.nextInt(3, 6);
    }
    return count;
  }
}

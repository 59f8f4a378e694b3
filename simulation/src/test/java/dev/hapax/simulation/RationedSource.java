package dev.hapax.simulation;

import com.google.protobuf.ByteString;
import dev.hapax.http.Source;
import java.time.Duration;

/** An upload's body that stalls until a script allows more of it. */
final class RationedSource implements Source {
  private final Run run;
  private final ByteString bytes;
  private int position;
  private int allowed;

  RationedSource(Run run, ByteString bytes) {
    this.run = run;
    this.bytes = bytes;
  }

  void allow(int more) {
    allowed += more;
  }

  @Override
  public int read(byte[] buffer, int offset, int length, Duration patience) {
    if (position == bytes.size()) {
      return -1;
    }
    int count = Math.min(length, allowed - position);
    if (count == 0) {
      run.scheduler.pause(patience);
    }
    bytes.substring(position, position + count).copyTo(buffer, offset);
    position += count;
    return count;
  }
}

package dev.hapax.load.content;

import java.io.InputStream;

/** Reads a {@link Content} from its start. */
final class ContentStream extends InputStream {
  private final Content content;
  private long position;

  ContentStream(Content content) {
    this.content = content;
  }

  @Override
  public int read() {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] into, int offset, int length) {
    int count = (int) Math.min(length, content.size() - position);
    if (count == 0 && length > 0) {
      return -1;
    }
    content.fill(position, into, offset, count);
    position += count;
    return count;
  }
}

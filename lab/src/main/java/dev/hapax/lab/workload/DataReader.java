package dev.hapax.lab.workload;

import dev.hapax.chunking.Cutter;
import dev.hapax.chunking.FastCdc;
import dev.hapax.chunking.FramingCutter;
import dev.hapax.protocol.Limits;
import java.io.IOException;
import java.io.InputStream;

/** Cuts plain data as the server does. */
final class DataReader implements Cutter.Sink {
  private final FastCdc chunker;
  private final Recorder recorder;
  private final byte[] block = new byte[Limits.MAX_FEED_BYTES];
  private final FramingCutter framing;

  DataReader(FastCdc chunker, Recorder recorder) {
    this.chunker = chunker;
    this.recorder = recorder;
    framing = new FramingCutter(chunker, recorder::addContent);
  }

  void read(InputStream data) throws IOException {
    var cutter = new Cutter(chunker, true);
    long size = 0;
    long windowStart = 0;
    for (boolean last = false; !last; ) {
      int length = data.readNBytes(block, 0, block.length);
      size += length;
      last = length < block.length;
      cutter.feed(block, 0, length, last, this);
      if (last || size - windowStart >= Limits.windowBytesFrom(windowStart)) {
        framing.flush();
        windowStart = size;
      }
    }
  }

  @Override
  public void chunk(byte[] buffer, int offset, int length) {
    recorder.addContent(buffer, offset, length);
  }

  @Override
  public void framing(byte[] buffer, int offset, int length) {
    framing.add(buffer, offset, length);
  }

  @Override
  public void zeros(int length) {
    // Zeros reach no shard.
  }
}

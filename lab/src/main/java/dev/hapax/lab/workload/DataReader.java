package dev.hapax.lab.workload;

import dev.hapax.chunking.Cutter;
import dev.hapax.chunking.FastCdc;
import dev.hapax.protocol.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** Cuts plain data as the server does. */
final class DataReader {
  private final FastCdc chunker;
  private final Recorder recorder;
  private final byte[] block = new byte[Limits.MAX_FEED_BYTES];

  DataReader(FastCdc chunker, Recorder recorder) {
    this.chunker = chunker;
    this.recorder = recorder;
  }

  void read(InputStream data) throws IOException {
    var cutter = new Cutter(chunker);
    for (boolean last = false; !last; ) {
      int length = data.readNBytes(block, 0, block.length);
      last = length < block.length;
      cutter.feed(ByteBuffer.wrap(block, 0, length), last, recorder::addContent);
    }
  }
}

package dev.hapax.lab.workload;

import dev.hapax.chunking.Cutter;
import dev.hapax.chunking.FastCdc;
import dev.hapax.chunking.Framing;
import java.io.IOException;
import java.io.InputStream;
import dev.hapax.protocol.Limits;
/** Cuts plain data as the server does. */
final class DataReader implements Cutter.Sink {
  private final FastCdc chunker;
  private final Recorder recorder;
  private Framing framing = new Framing();

  DataReader(FastCdc chunker, Recorder recorder) {
    this.chunker = chunker;
    this.recorder = recorder;
  }

  void read(InputStream data) throws IOException {
    var cutter = new Cutter(chunker, true);
    for (boolean last = false; !last; ) {
      byte[] window = data.readNBytes(Limits.WINDOW_BYTES);
      last = window.length < Limits.WINDOW_BYTES;
      cutter.feed(window, 0, window.length, last, this);
      framing.chunks(chunker).forEach(it -> chunk(it.array(), it.arrayOffset(), it.remaining()));
      framing = new Framing();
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
    // They reach no shard.
  }
}

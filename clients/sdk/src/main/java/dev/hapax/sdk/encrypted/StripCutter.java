package dev.hapax.sdk.encrypted;

import dev.hapax.chunking.Cutter;
import dev.hapax.chunking.FastCdc;
import dev.hapax.protocol.ClientEncryptionLimits;
import java.util.Arrays;
import java.util.function.Consumer;

/** Gathers a stream's pieces into strips. In each strip, a tar's headers make one chunk. */
final class StripCutter implements Cutter.Sink {
  private static final int MIN_BYTES = 128 * 1024;
  private static final int MAX_BYTES = ClientEncryptionLimits.MAX_STRIP_BYTES / 2;

  private final Consumer<StripBuilder> sink;
  private StripBuilder strip = new StripBuilder(0);

  StripCutter(Consumer<StripBuilder> sink) {
    this.sink = sink;
  }

  @Override
  public void chunk(byte[] buffer, int offset, int length) {
    strip.addChunk(Arrays.copyOfRange(buffer, offset, offset + length));
    // Content-defined ends let the chunks of headers recur after an insertion.
    endIf(
        (strip.length() >= MIN_BYTES && length % 7 == 0)
            || strip.chunks() == ClientEncryptionLimits.MAX_STRIP_CHUNKS - 1);
  }

  @Override
  public void framing(byte[] buffer, int offset, int length) {
    for (int done = 0; done < length; ) {
      int taken = Math.min(length - done, FastCdc.MAX_BYTES - strip.framingBytes());
      strip.addFraming(buffer, offset + done, taken);
      done += taken;
      endIf(strip.framingBytes() == FastCdc.MAX_BYTES);
    }
  }

  @Override
  public void zeros(int length) {
    for (int left = length; left > 0; ) {
      int taken = Math.min(left, MAX_BYTES - strip.length());
      strip.addZeros(taken);
      left -= taken;
      endIf(false);
    }
  }

  void finish() {
    endIf(strip.length() > 0);
  }

  private void endIf(boolean due) {
    if (due || strip.length() >= MAX_BYTES) {
      sink.accept(strip);
      strip = new StripBuilder(strip.end());
    }
  }
}

package dev.hapax.chunking;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;

/** zstd with its tables and buffers, which are worth keeping between calls. */
final class Compressor implements AutoCloseable {
  /** The pool of idle compressors. If threads need more, those are made and dropped after use. */
  private static final Queue<Compressor> IDLE = new ArrayBlockingQueue<>(8);

  /** The stride is prime, so that records of a fixed width are sampled in all their fields. */
  private static final int SAMPLE_STRIDE = 61;

  /** With fewer samples noise cannot be told from data that compresses a little. */
  private static final int MIN_SAMPLES = 1024;

  /** This bounds chi-squared over 256 values. Noise gives 255 ± 23; with 5% text, over 300. */
  private static final int NOISE_LIMIT = 320;

  private static final int QUICK_LEVEL = -7;

  private final ZstdCompressCtx packer = new ZstdCompressCtx();
  private final ZstdDecompressCtx unpacker = new ZstdDecompressCtx();
  private byte[] input = new byte[0];
  private byte[] output = new byte[0];

  private Compressor() {}

  /** Takes a compressor from the pool. Closing it gives it back. */
  static Compressor borrow() {
    Compressor idle = IDLE.poll();
    return idle == null ? new Compressor() : idle;
  }

  /** Returns an array that starts with the pieces, and is valid until the next call of this. */
  byte[] join(List<ByteBuffer> pieces, int length) {
    if (input.length < length) {
      input = new byte[length];
    }
    ByteBuffer joined = ByteBuffer.wrap(input);
    pieces.forEach(piece -> joined.put(piece.duplicate()));
    return input;
  }

  /** Tells whether the data looks random, and a quick zstd pass finds no repeats in it either. */
  boolean isIncompressible(byte[] data, int offset, int length) {
    return looksLikeNoise(data, offset, length)
        && compress(data, offset, length, QUICK_LEVEL).remaining() >= length;
  }

  private static boolean looksLikeNoise(byte[] data, int offset, int length) {
    int samples = Math.ceilDiv(length, SAMPLE_STRIDE);
    if (samples < MIN_SAMPLES) {
      return false;
    }
    int[] counts = new int[256];
    for (int at = offset; at < offset + length; at += SAMPLE_STRIDE) {
      counts[data[at] & 0xff]++;
    }
    long squares = 0;
    for (int count : counts) {
      squares += (long) count * count;
    }
    return squares * counts.length / samples - samples < NOISE_LIMIT;
  }

  /** Returns one zstd frame, which is valid until the next call. */
  ByteBuffer compress(byte[] data, int offset, int length, int level) {
    int bound = (int) Zstd.compressBound(length);
    if (output.length < bound) {
      output = new byte[bound];
    }
    packer.setLevel(level);
    return ByteBuffer.wrap(
        output, 0, packer.compressByteArray(output, 0, bound, data, offset, length));
  }

  /** Returns how many bytes the frames held. */
  int decompress(byte[] frames, int offset, int length, byte[] into) {
    return unpacker.decompressByteArray(into, 0, into.length, frames, offset, length);
  }

  @Override
  public void close() {
    if (!IDLE.offer(this)) {
      packer.close();
      unpacker.close();
    }
  }
}

package dev.hapax.chunking;

import dev.hapax.crypto.Padme;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;

/**
 * Compresses and pads before encryption: codec, unpacked length, payload length, payload, zeros.
 */
public final class Packing {
  private static final byte RAW = 0;
  private static final byte ZSTD = 1;
  private static final int LEVEL_FOR_RECORDS = 1;
  private static final int HEADER_BYTES = 1 + 2 * Integer.BYTES;

  private Packing() {}

  public static byte[] pack(byte[] data) {
    return pack(List.of(ByteBuffer.wrap(data)), LEVEL_FOR_RECORDS);
  }

  /** Packs the pieces as one. Level 0 does not compress. */
  public static byte[] pack(List<ByteBuffer> pieces, int level) {
    int length = lengthOf(pieces);
    if (level > 0) {
      try (Compressor zstd = Compressor.borrow()) {
        byte[] joined = zstd.join(pieces, length);
        if (!zstd.isIncompressible(joined, 0, length)) {
          ByteBuffer frame = zstd.compress(joined, 0, length, level);
          if (frame.remaining() < length) {
            return pad(ZSTD, length, List.of(frame));
          }
        }
      }
    }
    return pad(RAW, length, pieces);
  }

  /** Compresses each piece alone, so that no piece's size depends on another's content. */
  public static byte[] packSeparately(List<ByteBuffer> pieces, int level) {
    int length = lengthOf(pieces);
    byte[] raw = pad(RAW, length, pieces);
    if (level == 0) {
      return raw;
    }
    var frames = new ByteArrayOutputStream();
    try (Compressor zstd = Compressor.borrow()) {
      int at = HEADER_BYTES;
      for (ByteBuffer piece : pieces) {
        if (piece.hasRemaining()) {
          ByteBuffer frame = zstd.compress(raw, at, piece.remaining(), level);
          frames.write(frame.array(), frame.arrayOffset(), frame.remaining());
        }
        at += piece.remaining();
      }
    }
    return frames.size() < length
        ? pad(ZSTD, length, List.of(ByteBuffer.wrap(frames.toByteArray())))
        : raw;
  }

  /** Skips compression, whose output size would leak a secret that lies beside known text. */
  public static byte[] padOnly(byte[] data) {
    return pad(RAW, data.length, List.of(ByteBuffer.wrap(data)));
  }

  /** Pads what was packed further, to a length that depends only on that of its payload. */
  public static byte[] padded(byte[] packed, IntUnaryOperator lengthFor) {
    int length = lengthFor.applyAsInt(payloadLength(packed));
    return length <= packed.length ? packed : Arrays.copyOf(packed, length);
  }

  public static int payloadLength(byte[] packed) {
    return ByteBuffer.wrap(packed).getInt(1 + Integer.BYTES);
  }

  /** Returns the packed size of this many bytes without compression. */
  public static int paddedLength(int length) {
    return Padme.padded(HEADER_BYTES + length);
  }

  private static byte[] pad(byte codec, int length, List<ByteBuffer> payload) {
    int payloadLength = lengthOf(payload);
    ByteBuffer packed =
        ByteBuffer.allocate(paddedLength(payloadLength))
            .put(codec)
            .putInt(length)
            .putInt(payloadLength);
    payload.forEach(piece -> packed.put(piece.duplicate()));
    return packed.array();
  }

  private static int lengthOf(List<ByteBuffer> pieces) {
    int length = 0;
    for (ByteBuffer piece : pieces) {
      length += piece.remaining();
    }
    return length;
  }

  /** The bytes must come from a decrypted box, since their lengths are trusted. */
  public static ByteBuffer unpack(byte[] packed) {
    return unpack(packed, byte[]::new);
  }

  /** Decompresses into a buffer that has at least the length asked for. */
  public static ByteBuffer unpack(byte[] packed, IntFunction<byte[]> bufferOf) {
    ByteBuffer bytes = ByteBuffer.wrap(packed);
    byte codec = bytes.get();
    int length = bytes.getInt();
    int payloadLength = bytes.getInt();
    if (codec == RAW) {
      return bytes.slice(HEADER_BYTES, length);
    }
    if (codec != ZSTD) {
      throw new Refusal(Reason.UNKNOWN_VERSION, "this build does not know codec " + codec);
    }
    byte[] data = bufferOf.apply(length);
    try (Compressor zstd = Compressor.borrow()) {
      if (zstd.decompress(packed, HEADER_BYTES, payloadLength, data) != length) {
        throw Refusal.damaged("compressed data has the wrong length");
      }
    }
    return ByteBuffer.wrap(data).slice(0, length);
  }
}

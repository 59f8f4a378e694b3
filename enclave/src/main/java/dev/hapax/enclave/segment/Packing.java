package dev.hapax.enclave.segment;

import com.github.luben.zstd.Zstd;
import dev.hapax.crypto.Padme;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Compresses and pads before sealing: codec, unpacked length, payload length, payload, zeros. */
public final class Packing {
  private static final byte RAW = 0;
  private static final byte ZSTD = 1;
  private static final int LEVEL = 3;
  private static final int HEADER_BYTES = 1 + 2 * Integer.BYTES;

  private Packing() {}

  public static byte[] pack(byte[] data) {
    return smallerOf(data, Zstd.compress(data, LEVEL));
  }

  /** One frame for each piece of the data, so that no piece's size depends on another's content. */
  static byte[] packApart(byte[] data, int[] pieceLengths) {
    var frames = new ByteArrayOutputStream();
    int at = 0;
    for (int length : pieceLengths) {
      if (length > 0) {
        frames.writeBytes(Zstd.compress(Arrays.copyOfRange(data, at, at + length), LEVEL));
      }
      at += length;
    }
    return smallerOf(data, frames.toByteArray());
  }

  private static byte[] smallerOf(byte[] data, byte[] compressed) {
    return compressed.length < data.length ? pad(ZSTD, data.length, compressed) : padOnly(data);
  }

  /** For secrets that lie beside text the host knows, where compression would compare the two. */
  public static byte[] padOnly(byte[] data) {
    return pad(RAW, data.length, data);
  }

  private static byte[] pad(byte codec, int length, byte[] payload) {
    return ByteBuffer.allocate(Padme.padded(HEADER_BYTES + payload.length))
        .put(codec)
        .putInt(length)
        .putInt(payload.length)
        .put(payload)
        .array();
  }

  /** Only for bytes that came out of a box: they were written by an enclave. */
  public static ByteBuffer unpack(byte[] packed) {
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
    byte[] data = new byte[length];
    if (Zstd.decompressByteArray(data, 0, length, packed, HEADER_BYTES, payloadLength) != length) {
      throw Refusal.damaged("compressed data has the wrong length");
    }
    return ByteBuffer.wrap(data);
  }
}

package dev.hapax.s3.body;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.object.Checksum.Algorithm;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.function.Supplier;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/** A running hash or CRC. */
public interface Hasher {
  void update(byte[] bytes, int offset, int length);

  ByteString finish();

  default ByteString of(ByteString bytes) {
    update(bytes.toByteArray(), 0, bytes.size());
    return finish();
  }

  static Hasher md5() {
    return digest("MD5");
  }

  static Hasher of(Algorithm algorithm) {
    return switch (algorithm) {
      case SHA1 -> digest("SHA-1");
      case SHA256 -> digest("SHA-256");
      case CRC32, CRC32C, CRC64NVME -> crc(Checksums.crcOf(algorithm).orElseThrow());
      case NONE, UNRECOGNIZED -> new Running((_, _, _) -> {}, () -> ByteString.EMPTY);
    };
  }

  private static Hasher digest(String name) {
    try {
      MessageDigest digest = MessageDigest.getInstance(name);
      return new Running(digest::update, () -> Bytes.wrap(digest.digest()));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Hasher crc(Crc crc) {
    Checksum engine = crc.engine().get();
    return new Running(engine::update, () -> crc.encode(engine.getValue()));
  }

  /** Takes a range of bytes. */
  interface Sink {
    void accept(byte[] bytes, int offset, int length);
  }

  /** Gives the JDK's two kinds of hash one shape. */
  record Running(Sink sink, Supplier<ByteString> result) implements Hasher {
    @Override
    public void update(byte[] bytes, int offset, int length) {
      sink.accept(bytes, offset, length);
    }

    @Override
    public ByteString finish() {
      return result.get();
    }
  }
}

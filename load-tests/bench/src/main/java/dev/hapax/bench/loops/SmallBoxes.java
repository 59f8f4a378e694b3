package dev.hapax.bench.loops;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Aead;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.Prf;
import dev.hapax.protocol.Format;
import java.io.IOException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** An operation is one box. At these sizes, setting up its key costs more than its bytes. */
public class SmallBoxes extends Loop {
  private static final ByteString CONTEXT = ByteString.copyFrom(new byte[Prf.BYTES]);

  @Param({"32", "1024"})
  public int bytes;

  private final Aead aead = Key.random().aead();
  private byte[] plain = new byte[0];
  private ByteString box = ByteString.EMPTY;

  @Setup
  public void generate() throws IOException {
    plain = Content.RANDOM.generate(bytes);
    box = encrypt();
  }

  @Benchmark
  public ByteString encrypt() {
    return aead.encrypt(Format.HEADER, plain, CONTEXT);
  }

  @Benchmark
  public byte[] decrypt() {
    return aead.decrypt(Format.HEADER, box, CONTEXT);
  }
}

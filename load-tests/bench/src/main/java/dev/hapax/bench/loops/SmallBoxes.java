package dev.hapax.bench.loops;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.Prf;
import dev.hapax.crypto.Sealer;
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

  private final Sealer sealer = Key.random().sealer();
  private byte[] plain = new byte[0];
  private ByteString box = ByteString.EMPTY;

  @Setup
  public void generate() throws IOException {
    plain = Content.RANDOM.generate(bytes);
    box = seal();
  }

  @Benchmark
  public ByteString seal() {
    return sealer.seal(Format.HEADER, plain, CONTEXT);
  }

  @Benchmark
  public byte[] open() {
    return sealer.open(Format.HEADER, box, CONTEXT);
  }
}

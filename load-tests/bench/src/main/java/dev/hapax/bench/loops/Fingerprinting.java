package dev.hapax.bench.loops;

import dev.hapax.crypto.Prf;
import dev.hapax.enclave.keys.ThrowawayZone;
import java.io.IOException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.infra.Blackhole;

/** An operation is one MiB. Small chunks show the fixed cost of each HMAC. */
public class Fingerprinting extends Loop {
  @Param({"256", "24576"})
  public int chunkBytes;

  private final Prf fingerprinter = ThrowawayZone.keys().fingerprinter();
  private byte[] data = new byte[0];

  @Setup
  public void generate() throws IOException {
    data = Content.RANDOM.generate(MIB);
  }

  @Benchmark
  public void fingerprint(Blackhole results) {
    for (int at = 0; at < data.length; at += chunkBytes) {
      results.consume(fingerprinter.of(data, at, Math.min(chunkBytes, data.length - at)));
    }
  }
}

package dev.hapax.bench.loops;

import dev.hapax.chunking.Cutter;
import dev.hapax.chunking.FastCdc;
import dev.hapax.enclave.keys.ThrowawayZone;
import java.io.IOException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.infra.Blackhole;

/** An operation is one MiB. */
@OperationsPerInvocation(Cutting.MIBS)
public class Cutting extends Loop {
  static final int MIBS = 32;
  private static final int BLOCK_BYTES = 256 * 1024;

  @Param public Content content = Content.TEXT;

  private final FastCdc chunker = ThrowawayZone.keys().chunker();
  private byte[] data = new byte[0];

  @Setup
  public void generate() throws IOException {
    data = content.generate(MIBS * MIB);
  }

  @Benchmark
  public void fastCdcAlone(Blackhole results) {
    for (int at = 0; at < data.length; ) {
      at += chunker.cut(data, at, data.length - at);
      results.consume(at);
    }
  }

  /** This includes the search for tar headers and zeros, and the seams between blocks. */
  @Benchmark
  public void cutter(Blackhole results) {
    var cutter = new Cutter(chunker, true);
    var sink = new Lengths(results);
    for (int at = 0; at < data.length; at += BLOCK_BYTES) {
      cutter.feed(data, at, BLOCK_BYTES, at + BLOCK_BYTES == data.length, sink);
    }
  }

  private record Lengths(Blackhole results) implements Cutter.Sink {
    @Override
    public void chunk(byte[] buffer, int offset, int length) {
      results.consume(length);
    }

    @Override
    public void framing(byte[] buffer, int offset, int length) {
      results.consume(length);
    }

    @Override
    public void zeros(int length) {
      results.consume(length);
    }
  }
}

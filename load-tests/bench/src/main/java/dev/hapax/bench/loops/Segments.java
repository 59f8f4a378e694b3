package dev.hapax.bench.loops;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Aead;
import dev.hapax.crypto.Key;
import dev.hapax.enclave.keys.ThrowawayZone;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.segment.Padding;
import dev.hapax.enclave.segment.SegmentCodec;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.infra.Blackhole;

/** Compression, padding and encryption of full segments. An operation is one MiB of chunks. */
@OperationsPerInvocation(Segments.MIBS)
public class Segments extends Loop {
  static final int MIBS = 31;
  private static final int CHUNK_BYTES = 31 * 1024;
  private static final int SEGMENT_BYTES = 8 * CHUNK_BYTES;
  private static final ByteString ID = ByteString.copyFrom(new byte[Limits.ID_BYTES]);

  @Param({"TEXT", "RANDOM"})
  public Content content = Content.TEXT;

  private final ZoneKeys zone = ThrowawayZone.keys();
  private final List<List<ByteBuffer>> plain = new ArrayList<>();
  private final List<ByteString> sealed = new ArrayList<>();

  @Setup
  public void generate() throws IOException {
    warmUpCipher();
    ByteBuffer data = ByteBuffer.wrap(content.generate(MIBS * MIB));
    for (int start = 0; start < data.limit(); start += SEGMENT_BYTES) {
      List<ByteBuffer> chunks = new ArrayList<>();
      for (int at = start; at < start + SEGMENT_BYTES; at += CHUNK_BYTES) {
        chunks.add(data.slice(at, CHUNK_BYTES));
      }
      plain.add(chunks);
      sealed.add(SegmentCodec.encrypt(zone, ID, chunks, false, Padding.USUAL));
      if (!SegmentCodec.decrypt(zone, ID, sealed.getLast()).equals(chunks)) {
        throw new IllegalStateException("sealing has changed or consumed its chunks");
      }
    }
  }

  /**
   * AES-GCM uses the CPU's instructions only once the second compiler has seen thousands of calls.
   * With full segments, that takes longer than the whole benchmark.
   */
  private static void warmUpCipher() {
    Aead aead = Key.random().aead();
    byte[] bytes = new byte[8193];
    for (int i = 0; i < 30_000; i++) {
      aead.decrypt(Format.SEGMENT, aead.encrypt(Format.SEGMENT, bytes, ID), ID);
    }
  }

  @Benchmark
  public void encrypt(Blackhole results) {
    for (List<ByteBuffer> chunks : plain) {
      results.consume(SegmentCodec.encrypt(zone, ID, chunks, false, Padding.USUAL));
    }
  }

  @Benchmark
  public void decrypt(Blackhole results) {
    for (ByteString body : sealed) {
      results.consume(SegmentCodec.decrypt(zone, ID, body));
    }
  }
}

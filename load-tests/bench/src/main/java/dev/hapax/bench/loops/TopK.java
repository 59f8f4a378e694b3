package dev.hapax.bench.loops;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Prf;
import dev.hapax.enclave.privacy.HotChunks;
import dev.hapax.enclave.segment.Address;
import dev.hapax.enclave.segment.IndexedAddress;
import dev.hapax.protocol.Limits;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** The sketch and the top-k index together, as a shard uses them. An operation is one chunk. */
public class TopK extends Loop {
  /** One shard's part of the default. */
  private static final int CAPACITY = 131_072;

  private static final IndexedAddress SOMEWHERE =
      new IndexedAddress(
          new Address(1, ByteString.copyFromUtf8("x".repeat(Limits.ID_BYTES)), 1), 1);

  /** All of the first fit; of the second, most miss. */
  @Param({"65536", "1048576"})
  public int distinctChunks;

  private final HotChunks hot = new HotChunks(CAPACITY);
  private final List<ByteString> fingerprints = new ArrayList<>();
  private int next;

  @Setup
  public void fill() {
    var random = new SplittableRandom(1);
    byte[] fingerprint = new byte[Prf.BYTES];
    for (int i = 0; i < distinctChunks; i++) {
      random.nextBytes(fingerprint);
      fingerprints.add(ByteString.copyFrom(fingerprint));
      hot.offer(fingerprints.getLast(), SOMEWHERE);
    }
  }

  @Benchmark
  public IndexedAddress findWithoutSketch() {
    return hot.find(nextFingerprint(), false);
  }

  @Benchmark
  public IndexedAddress countFindAndOffer() {
    ByteString fingerprint = nextFingerprint();
    IndexedAddress found = hot.find(fingerprint, true);
    if (!found.exists()) {
      hot.offer(fingerprint, SOMEWHERE);
    }
    return found;
  }

  private ByteString nextFingerprint() {
    next = next + 1 == distinctChunks ? 0 : next + 1;
    return fingerprints.get(next);
  }
}

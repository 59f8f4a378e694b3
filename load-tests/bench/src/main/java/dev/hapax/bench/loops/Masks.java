package dev.hapax.bench.loops;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.KeyRegression;
import dev.hapax.crypto.MaskStream;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.ClientEncryptionLimits;
import dev.hapax.protocol.chunkkeys.Masked;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** What speculation can save: an operation seals a whole batch of chunk keys, query and answer. */
public class Masks extends Loop {
  private static final byte[] QUERY =
      new byte[ClientEncryptionLimits.MAX_BATCH_KEYS * ClientEncryptionLimits.HASH_BYTES];
  private static final byte[] ANSWER = new byte[ClientEncryptionLimits.MAX_BATCH_KEYS * Key.BYTES];

  @Param({"false", "true"})
  public boolean ahead;

  private final MaskStream queries = stream();
  private final MaskStream answers = stream();

  @Setup(Level.Invocation)
  public void prepare() {
    queries.prepare(ahead ? QUERY.length : 0);
    answers.prepare(ahead ? ANSWER.length : 0);
  }

  @Benchmark
  @BenchmarkMode(Mode.AverageTime)
  @OutputTimeUnit(TimeUnit.MICROSECONDS)
  public Masked batch() {
    return answers.encrypt(ANSWER, queries.encrypt(QUERY, ByteString.EMPTY).getTag());
  }

  private static MaskStream stream() {
    return MaskStream.ofAnswers(
        Bytes.random(Key.BYTES),
        KeyRegression.at(Key.random(), 0),
        Bytes.random(MaskStream.NONCE_BYTES));
  }
}

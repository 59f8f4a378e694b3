package dev.hapax.simulation.world;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import java.security.Provider;
import java.security.SecureRandomSpi;
import java.security.Security;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.extension.Extension;

/**
 * Makes every default {@link SecureRandom} of this JVM, and so every key, follow a seed.
 *
 * <p>A SecureRandom keeps the provider that it was made with, and product classes hold theirs in
 * static fields. So this is an extension, which JUnit loads before any test, in the simulation's
 * JVM only.
 */
public final class SeededRandomness implements Extension {
  private static SplittableRandom source = new SplittableRandom(0);

  static {
    Security.insertProviderAt(new SeededProvider(), 1);
  }

  public static synchronized void reseed(long seed) {
    source = new SplittableRandom(seed);
    ByteString first = Bytes.randomId();
    source = new SplittableRandom(seed);
    if (!first.equals(Bytes.randomId())) {
      throw new IllegalStateException("Bytes was loaded first: run this in the simulation's JVM");
    }
  }

  private static synchronized void fill(byte[] bytes) {
    source.nextBytes(bytes);
  }

  private static final class SeededProvider extends Provider {
    SeededProvider() {
      super("Seeded", "1", "predictable randomness for simulations");
      putService(
          new Service(
              this,
              "SecureRandom",
              "Seeded",
              Generator.class.getName(),
              null,
              Map.of("ThreadSafe", "true")) {
            @Override
            public Object newInstance(Object parameter) {
              return new Generator();
            }
          });
    }
  }

  private static final class Generator extends SecureRandomSpi {
    @Override
    protected void engineSetSeed(byte[] ignored) {}

    @Override
    protected void engineNextBytes(byte[] bytes) {
      fill(bytes);
    }

    @Override
    protected byte[] engineGenerateSeed(int length) {
      byte[] bytes = new byte[length];
      fill(bytes);
      return bytes;
    }
  }
}

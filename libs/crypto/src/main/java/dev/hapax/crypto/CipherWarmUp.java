package dev.hapax.crypto;

import dev.hapax.protocol.Format;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Gets the JDK's AES-GCM compiled. It uses the CPU's instructions only after thousands of calls,
 * which a transfer in large pieces never makes; until then it is some twenty times slower.
 */
public final class CipherWarmUp {
  /** For a smaller transfer, the warm-up would cost more than it saves. */
  private static final long WORTHWHILE_BYTES = 8 << 20;

  private static final int CALLS = 20_000;
  private static final AtomicBoolean STARTED = new AtomicBoolean();

  private CipherWarmUp() {}

  /** Warms up on another thread, at most once in a process. */
  public static void forTransferOf(long bytes) {
    if (isDue(bytes)) {
      Thread.ofPlatform().daemon().name("cipher-warm-up").start(CipherWarmUp::run);
    }
  }

  /** Warms up on the caller's thread. An enclave uses this because its threads are limited. */
  public static void beforeTransferOf(long bytes) {
    if (isDue(bytes)) {
      run();
    }
  }

  private static boolean isDue(long bytes) {
    return bytes >= WORTHWHILE_BYTES && !STARTED.getAndSet(true);
  }

  private static void run() {
    Aead aead = Key.random().aead();
    byte[] nothing = new byte[64];
    for (int i = 0; i < CALLS; i++) {
      aead.decrypt(Format.SEALED_DATA, aead.encrypt(Format.SEALED_DATA, nothing));
    }
  }
}

package dev.hapax.sdk.transport;

import dev.hapax.crypto.Key;
import dev.hapax.crypto.Sealer;
import dev.hapax.protocol.Format;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Gets the JDK's AES-GCM compiled. It uses the CPU's instructions only after thousands of calls,
 * which a transfer in large pieces never makes; until then it is some twenty times slower.
 */
final class CipherWarmUp {
  /** Below this, the warm-up would cost more than it saves. */
  private static final long WORTHWHILE_BYTES = 8 << 20;

  private static final int CALLS = 20_000;
  private static final AtomicBoolean STARTED = new AtomicBoolean();

  private CipherWarmUp() {}

  /** Runs once in a process, beside the transfer. */
  static void forTransferOf(long bytes) {
    if (bytes >= WORTHWHILE_BYTES && !STARTED.getAndSet(true)) {
      Thread.ofPlatform().daemon().name("cipher-warm-up").start(CipherWarmUp::run);
    }
  }

  private static void run() {
    Sealer sealer = Key.random().sealer();
    byte[] nothing = new byte[64];
    for (int i = 0; i < CALLS; i++) {
      sealer.open(Format.SEALED_DATA, sealer.seal(Format.SEALED_DATA, nothing));
    }
  }
}

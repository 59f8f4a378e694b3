package dev.hapax.ingest.operations.upload;

import dev.hapax.http.Source;
import dev.hapax.ingest.operations.limits.TransferLimits;
import dev.hapax.protocol.Bytes;
import java.time.Duration;
import java.util.OptionalLong;

/** A plain stream in blocks of 256 KiB. */
final class BodyBlocks implements Blocks {
  private static final Duration POLL = Duration.ofSeconds(1);

  private final Source body;
  private final byte[] block;

  BodyBlocks(Source body, OptionalLong size) {
    this.body = body;
    // The spare byte lets a short body and its end arrive in one block.
    block = new byte[Math.clamp(size.orElse(Integer.MAX_VALUE) + 1, 1, TransferLimits.BASE_BYTES)];
  }

  @Override
  public Block next(Runnable whileWaiting) {
    int filled = 0;
    boolean last = false;
    while (filled < block.length && !last) {
      int read = body.read(block, filled, block.length - filled, POLL);
      last = read < 0;
      filled += Math.max(read, 0);
      whileWaiting.run();
    }
    return new Block(Bytes.wrap(block).substring(0, filled), last);
  }
}

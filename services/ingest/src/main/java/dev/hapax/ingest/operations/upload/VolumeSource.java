package dev.hapax.ingest.operations.upload;

import com.google.protobuf.ByteString;
import dev.hapax.ingest.operations.limits.TransferLimits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Feed;
import dev.hapax.protocol.calls.FeedResult;
import dev.hapax.protocol.failure.Reason;
import java.time.Duration;
import java.util.Optional;

/** Feeds the blocks of one write to a volume. They make at most one window. */
record VolumeSource(UploadDriver upload, ClientFrames client, int bytes, TransferLimits limits)
    implements ContentSource {
  /** The client may be silent for this long before each 256 KiB, while it holds memory. */
  private static final Duration MAX_SILENCE = Duration.ofMinutes(1);

  /** The whole write may take this long if other tenants wait for its memory. */
  private static final Duration MAX_AGE = Duration.ofMinutes(2);

  @Override
  public Optional<PendingWindow> feedAll() {
    long began = System.nanoTime();
    client.send(ByteString.EMPTY);
    Blocks.Block block;
    FeedResult fed;
    do {
      long silentSince = System.nanoTime();
      block = client.next(() -> requireInTime(began, silentSince));
      fed = upload.feed(Feed.newBuilder().setData(block.data()).setLast(block.last()));
      Refusal.require(fed.getSize() <= bytes, "the write is larger than was announced");
    } while (!block.last());
    return fed.hasWindow()
        ? Optional.of(upload.track(fed.getWindow(), bytes, Optional.empty()))
        : Optional.empty();
  }

  private void requireInTime(long began, long silentSince) {
    if (System.nanoTime() - silentSince > MAX_SILENCE.toNanos()) {
      throw new Refusal(Reason.TIMEOUT, "the client was silent for a minute within a write");
    }
    if (System.nanoTime() - began > MAX_AGE.toNanos() && limits.isAwaitedMemoryScarce()) {
      throw Refusal.unavailable("the write has taken two minutes, and others need its memory");
    }
  }

  @Override
  public void awaitWindows() {}

  @Override
  public void close() {}
}

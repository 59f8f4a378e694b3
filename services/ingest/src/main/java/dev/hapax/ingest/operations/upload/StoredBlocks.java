package dev.hapax.ingest.operations.upload;

import com.google.protobuf.ByteString;
import dev.hapax.bridge.EnclaveClient;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Fed;
import dev.hapax.protocol.calls.Feed;
import dev.hapax.protocol.failure.Reason;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * A write's blocks on their shards. The enclave has their addresses under the handle.
 *
 * @param generation the oldest that those were handed out in
 */
public record StoredBlocks(
    EnclaveClient enclave, long handle, SegmentSender segments, long generation)
    implements AutoCloseable {
  /** For each 256 KiB. Memory is held meanwhile. */
  private static final Duration MAX_SILENCE = Duration.ofMinutes(1);

  /** For all of them, while other tenants wait for that memory. */
  private static final Duration MAX_AGE = Duration.ofMinutes(2);

  static StoredBlocks from(
      ClientFrames client, int bytes, OpenWindow.Tools tools, BooleanSupplier othersWait) {
    long began = System.nanoTime();
    try {
      client.send(ByteString.EMPTY);
      Blocks.Block block;
      Fed fed;
      do {
        long deadline = System.nanoTime() + MAX_SILENCE.toNanos();
        block =
            client.next(() -> {
              if (System.nanoTime() - deadline > 0) {
                throw new Refusal(
                    Reason.TIMEOUT, "the client was silent for a minute within a write");
              }
              if (System.nanoTime() - began > MAX_AGE.toNanos() && othersWait.getAsBoolean()) {
                throw Refusal.unavailable(
                    "the write has taken two minutes, and others need its memory");
              }
            });
        tools.received().increment(block.data().size());
        fed =
            tools
                .enclave()
                .call(
                    Calls.FEED,
                    Feed.newBuilder()
                        .setUpload(tools.upload())
                        .setData(block.data())
                        .setLast(block.last())
                        .build());
        Refusal.require(fed.getSize() <= bytes, "the write is larger than was announced");
      } while (!block.last());
      var window = new OpenWindow(tools, fed.getWindow(), bytes, Optional.empty());
      if (fed.hasWindow()) {
        window.store();
        window.seal();
      }
      return new StoredBlocks(
          tools.enclave(), tools.upload(), tools.segments(), window.generation());
    } catch (RuntimeException e) {
      tools.enclave().close(Calls.CLOSE_UPLOAD, tools.upload());
      throw e;
    }
  }

  @Override
  public void close() {
    enclave.close(Calls.CLOSE_UPLOAD, handle);
  }
}

package dev.hapax.ingest.operations.limits;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class TransferLimitsTest {
  private final TransferLimits limits = new TransferLimits(1 << 30);
  private final CompletableFuture<Boolean> mayEnd = new CompletableFuture<>();
  private final AtomicInteger begun = new AtomicInteger();

  @Test
  void oneTenantsSlowComparisonsLeaveRoomForAnothers() throws InterruptedException {
    List<Thread> slow = Stream.generate(this::startSlowComparison).limit(9).toList();

    assertThat(begun).hasValue(4);
    assertThat(limits.compare(ByteString.copyFromUtf8("other"), () -> "done")).isEqualTo("done");

    mayEnd.complete(true);
    for (Thread thread : slow) {
      thread.join();
    }
    assertThat(begun).hasValue(9);
  }

  /** Returns once the comparison either runs or waits for its turn. */
  private Thread startSlowComparison() {
    Thread thread =
        Thread.ofPlatform()
            .daemon()
            .start(() ->
                limits.compare(
                    ByteString.copyFromUtf8("slow"),
                    () -> {
                      begun.incrementAndGet();
                      return mayEnd.join();
                    }));
    while (thread.getState() != Thread.State.WAITING
        && thread.getState() != Thread.State.TIMED_WAITING) {
      Thread.onSpinWait();
    }
    return thread;
  }
}

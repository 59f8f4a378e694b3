package dev.hapax.ingest.operations.upload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import com.google.protobuf.ByteString;
import dev.hapax.bridge.EnclaveClient;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.Route;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.limits.TransferLimits;
import dev.hapax.messaging.Time;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.calls.BeginUploadResult;
import dev.hapax.protocol.calls.None;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Scope;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The memory of a sealed upload that stalls after its first block. */
@Timeout(60)
class SealedStridesTest {
  /** Slow clients may hold four strides of it. */
  private static final int MEMORY = 32 << 20;

  private final TransferLimits limits = new TransferLimits(5L * MEMORY);
  private long now;

  private final Time time =
      new Time() {
        @Override
        public long millis() {
          return 0;
        }

        @Override
        public long nanos() {
          return now;
        }

        @Override
        public void pause(Duration duration) {}
      };

  @Test
  void itMayTakeItsTimeWhileNobodyWaits() {
    upload(whileWaiting -> {
      assertThat(limits.uploadBytes().availablePermits())
          .isEqualTo(MEMORY - Limits.SEALED_STRIDE_BYTES);
      now += Duration.ofMinutes(9).toNanos();
      whileWaiting.run();
    });
    assertThat(limits.uploadBytes().availablePermits()).isEqualTo(MEMORY);
  }

  @Test
  void twoBusyTenantsLeaveRoomForAThird() {
    var large = new TransferLimits(20L * MEMORY);
    for (int tenant = 1; tenant <= 2; tenant++) {
      try {
        while (true) {
          large
              .stridesOf(Bytes.of(tenant))
              .begin(() -> {
                throw new IllegalStateException();
              });
        }
      } catch (IllegalStateException wouldWait) {
        // It has all that it can get.
      }
    }

    assertThatCode(() -> large.stridesOf(Bytes.of(3)).begin(() -> fail("it has to wait")))
        .doesNotThrowAnyException();
  }

  @Test
  void afterTwoMinutesItMakesWayForAnotherTenant() {
    for (int tenant = 1; tenant <= 3; tenant++) {
      limits.stridesOf(Bytes.of(tenant)).begin(() -> {});
    }
    TransferLimits.StrideReservation waiting = limits.stridesOf(Bytes.of(4));
    var admitted = new CompletableFuture<Boolean>();
    Consumer<Runnable> stall =
        whileWaiting -> {
          Thread.startVirtualThread(() -> {
            waiting.begin(() -> {});
            admitted.complete(true);
          });
          while (!limits.isAwaitedMemoryScarce()) {
            Thread.onSpinWait();
          }
          now += Duration.ofSeconds(119).toNanos();
          whileWaiting.run();
          now += Duration.ofSeconds(2).toNanos();
          whileWaiting.run();
        };

    assertThatThrownBy(() -> upload(stall)).hasMessageContaining("others need its memory");
    assertThat(now).isEqualTo(Duration.ofSeconds(121).toNanos());
    assertThat(admitted.join()).isTrue();
    assertThat(limits.uploadBytes().availablePermits()).isEqualTo(MEMORY);
  }

  /** Its enclave takes every block, and closes no window. */
  @SuppressWarnings("NullAway") // So nothing is stored.
  private void upload(Consumer<Runnable> stall) {
    var metrics = new SimpleMeterRegistry();
    var enclave =
        new EnclaveClient(_ -> Format.ENCLAVE_RESULT.encode(None.getDefaultInstance()), metrics);
    var cluster =
        new Cluster(null, null, null, null, null, null, null, null, enclave, null, time, metrics);
    var upload =
        new UploadDriver(
            cluster,
            new Caller(ByteString.EMPTY, Route.of(""), "", Scope.getDefaultInstance()),
            null,
            CatalogResult.getDefaultInstance(),
            BeginUploadResult.getDefaultInstance(),
            Optional.empty(),
            metrics.counter("received"));
    var sent = new AtomicInteger();
    Blocks blocks =
        whileWaiting -> {
          boolean last = sent.getAndIncrement() > 0;
          if (last) {
            stall.accept(whileWaiting);
          }
          return new Blocks.Block(Bytes.wrap(new byte[Limits.SEALED_BLOCK_BYTES + 20]), last);
        };
    try (var pipeline =
        new StreamSource(
            upload,
            blocks,
            limits.uploadBytes(),
            Optional.of(limits.stridesOf(ByteString.EMPTY)),
            time)) {
      assertThat(pipeline.feedAll()).isEmpty();
    }
  }
}

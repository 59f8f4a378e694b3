package dev.hapax.standalone.sdk;

import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.Content.random;
import static dev.hapax.standalone.fixture.SdkSettings.read;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.Content;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.PutOptions;
import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.SharedServer;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A sealed upload that stops within a step holds that step's memory. */
@ExtendWith(SharedServer.class)
class StalledSealedUploadsIT {
  /** Their steps are more than all of a server's memory for uploads. */
  private static final int UPLOADS = 52;

  private static final byte[] START = random(1, MIB);
  private static final byte[] LARGE = random(2, 9 * MIB);

  private final CompletableFuture<Integer> end = new CompletableFuture<>();
  private final AtomicInteger stalled = new AtomicInteger();

  @TempDir Path config;

  @Test
  void oneTenantsStalledUploadsHoldUpNoOtherTenantAndFinishLater(Admin admin) {
    try (var slow = new HapaxClient(SdkSettings.keyed(admin.newTenant(), config.resolve("slow")));
        var other = new HapaxClient(SdkSettings.keyed(admin.newTenant(), config.resolve("other")));
        ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      slow.createBucket("vault", BucketMode.SEALED);
      other.createBucket("vault", BucketMode.SEALED);
      List<CompletableFuture<?>> uploads =
          IntStream.range(0, UPLOADS)
              .<CompletableFuture<?>>mapToObj(it ->
                  CompletableFuture.runAsync(
                      () -> slow.put("vault", "k" + it, stalling(), PutOptions.NONE), threads))
              .toList();
      try {
        await().atMost(Server.PATIENCE).until(() -> stalled.get() == UPLOADS);
        assertThat(
                CompletableFuture.runAsync(
                    () -> other.put("vault", "k", Content.ofBytes(LARGE), PutOptions.NONE),
                    threads))
            .succeedsWithin(Server.PATIENCE);
      } finally {
        end.complete(-1);
      }
      uploads.forEach(CompletableFuture::join);
      assertThat(read(other, "vault", "k")).isEqualTo(LARGE);
      assertThat(read(slow, "vault", "k0")).isEqualTo(START);
    }
  }

  private Content stalling() {
    var pause =
        new InputStream() {
          @Override
          public int read() {
            stalled.incrementAndGet();
            return end.join();
          }

          @Override
          public int read(byte[] into, int offset, int length) {
            return read();
          }
        };
    return Content.ofStream(new SequenceInputStream(new ByteArrayInputStream(START), pause));
  }
}

package dev.hapax.standalone;

import dev.hapax.blobstore.DiskReserve;
import dev.hapax.blobstore.Room;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;

/**
 * The file systems that a server writes to. They are one unless a folder is linked or mounted
 * elsewhere.
 */
final class Disks {
  private static final long SMALLEST_RESERVE = 64L << 20;
  private static final long LARGEST_RESERVE = 2L << 30;

  /**
   * The trimmer's period, Kafka's retention check and its delay before a delete, with some to
   * spare.
   */
  private static final Duration TRIM_TIME = Duration.ofSeconds(3);

  private final Set<java.nio.file.FileStore> stores = new LinkedHashSet<>();
  private final long smallestBytes;

  Disks(DataFolder folder) throws IOException {
    long smallest = Long.MAX_VALUE;
    for (Path part : List.of(folder.blobs(), folder.kafka(), folder.state())) {
      java.nio.file.FileStore store = Files.getFileStore(part);
      // Some network file systems give no size, and so cannot be watched.
      if (store.getTotalSpace() > 0) {
        stores.add(store);
        smallest = Math.min(smallest, store.getTotalSpace());
      }
    }
    smallestBytes = smallest;
  }

  long smallestBytes() {
    return smallestBytes;
  }

  Room room(OptionalLong reserve, MeterRegistry metrics) {
    long bytes = reserve.orElse(Math.clamp(smallestBytes / 20, SMALLEST_RESERVE, LARGEST_RESERVE));
    Gauge.builder("hapax.disk.room.bytes", () -> freeBytes() - bytes).register(metrics);
    return new DiskReserve(this::freeBytes, bytes, TRIM_TIME);
  }

  private long freeBytes() {
    long least = Long.MAX_VALUE;
    for (java.nio.file.FileStore store : stores) {
      try {
        least = Math.min(least, store.getUsableSpace());
      } catch (IOException e) {
        throw new Refusal(Reason.UNAVAILABLE, "the disk does not say how full it is", e);
      }
    }
    return least;
  }
}

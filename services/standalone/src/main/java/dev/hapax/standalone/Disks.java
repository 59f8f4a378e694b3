package dev.hapax.standalone;

import dev.hapax.blobstore.DiskReserve;
import dev.hapax.blobstore.DiskSpace;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * The file systems that a server writes to. There is one, unless a folder is linked or mounted
 * elsewhere.
 */
final class Disks {
  private static final long SMALLEST_RESERVE = 64L << 20;
  private static final long LARGEST_RESERVE = 2L << 30;

  /** This covers the trimmer's period, Kafka's retention check and its delay before a delete. */
  private static final Duration TRIM_TIME = Duration.ofSeconds(3);

  // FileStore is avoided, since it fails where the mount table does not list the folder.
  private final List<File> folders;
  private final long smallestBytes;

  Disks(DataFolder folder) {
    // Some network file systems give no size, and so cannot be watched.
    folders =
        Stream.of(folder.blobs(), folder.kafka(), folder.state())
            .map(Path::toFile)
            .filter(it -> it.getTotalSpace() > 0)
            .toList();
    smallestBytes = folders.stream().mapToLong(File::getTotalSpace).min().orElse(Long.MAX_VALUE);
  }

  long smallestBytes() {
    return smallestBytes;
  }

  DiskSpace room(OptionalLong reserve, MeterRegistry metrics) {
    long bytes = reserve.orElse(Math.clamp(smallestBytes / 20, SMALLEST_RESERVE, LARGEST_RESERVE));
    Gauge.builder("hapax.disk.room.bytes", () -> freeBytes() - bytes).register(metrics);
    return new DiskReserve(this::freeBytes, bytes, TRIM_TIME);
  }

  private long freeBytes() {
    return folders.stream().mapToLong(File::getUsableSpace).min().orElse(Long.MAX_VALUE);
  }
}

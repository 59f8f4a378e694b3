package dev.hapax.dedup.task;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.protocol.Locations;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.shard.Location;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the bodies of segments with one request for each container. A container may hold thousands,
 * and an object store takes tens of milliseconds for any request.
 */
final class SegmentReader {
  private static final Logger LOG = LoggerFactory.getLogger(SegmentReader.class);

  /** This many halvings find where a container is cut short, or a few bad sectors in it. */
  private static final int MAX_HALVINGS = 32;

  private final BlobStore blobs;
  private long bytesRead;
  private int halvingsLeft;

  SegmentReader(BlobStore blobs) {
    this.blobs = blobs;
  }

  long bytesRead() {
    return bytesRead;
  }

  /** A body that cannot be read is left out. */
  Map<Location, ByteString> read(Collection<Location> locations) {
    Map<Location, ByteString> bodies = new HashMap<>();
    locations.stream()
        .filter(Locations::isPlausible)
        .sorted(Comparator.comparingInt(Location::getOffset))
        .collect(
            Collectors.groupingBy(
                Location::getContainerId, LinkedHashMap::new, Collectors.toList()))
        .forEach((id, inOrder) -> {
          halvingsLeft = MAX_HALVINGS;
          read(BlobNames.container(id), inOrder, bodies);
        });
    return bodies;
  }

  /** Returns nothing if a read fails twice while the store is up. An outage is not damage. */
  <T> Optional<T> unlessDamaged(Supplier<T> read) {
    for (int attempt = 0; attempt < 2; attempt++) {
      try {
        return Optional.of(read.get());
      } catch (Refusal refusal) {
        if (!blobs.exists(BlobNames.CLUSTER)) {
          throw Refusal.unavailable(
              "the blob store has no " + BlobNames.CLUSTER + ": is it mounted?");
        }
        LOG.debug("A blob could not be read", refusal);
      }
    }
    return Optional.empty();
  }

  /**
   * Halves a range that fails, so that damage to one body does not count against its neighbours.
   */
  private void read(String name, List<Location> inOrder, Map<Location, ByteString> bodies) {
    int start = inOrder.getFirst().getOffset();
    long length =
        inOrder.stream().mapToLong(it -> (long) it.getOffset() + it.getLength()).max().orElseThrow()
            - start;
    Optional<ByteString> range =
        length > BlobStore.MAX_WHOLE_READ_BYTES
            ? Optional.empty()
            : unlessDamaged(() -> blobs.read(name, start, (int) length));
    if (range.isPresent()) {
      bytesRead += length;
      for (Location body : inOrder) {
        int at = body.getOffset() - start;
        bodies.put(body, range.get().substring(at, at + body.getLength()));
      }
    } else if (inOrder.size() > 1 && halvingsLeft-- > 0 && blobs.exists(name)) {
      read(name, inOrder.subList(0, inOrder.size() / 2), bodies);
      read(name, inOrder.subList(inOrder.size() / 2, inOrder.size()), bodies);
    }
  }
}

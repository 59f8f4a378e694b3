package dev.hapax.dedup.upkeep;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.blobstore.Container;
import dev.hapax.dedup.shard.ShardTables;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Locations;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Inspect;
import dev.hapax.protocol.calls.Inspected;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.shard.ContainerWritten;
import dev.hapax.protocol.shard.DirectoryEntry;
import dev.hapax.protocol.shard.Ids;
import dev.hapax.protocol.shard.Location;
import dev.hapax.protocol.shard.SegmentBatch;
import dev.hapax.protocol.shard.SegmentRecord;
import dev.hapax.protocol.shard.ShardCommand;
import dev.hapax.protocol.shard.UpkeepResult;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One step of upkeep: reads and checks segments, and gathers a new container and the commands. */
final class Step {
  private static final Logger LOG = LoggerFactory.getLogger(Step.class);

  final int shard;
  final StateView state;
  final BlobStore blobs;
  final UpkeepResult.Builder result = UpkeepResult.newBuilder();

  private final ShardUpkeep.Tools tools;
  private final Container moved = new Container();

  private final ShardCommand.Revise.Builder revise = ShardCommand.Revise.newBuilder();
  private final Ids.Builder condemn = Ids.newBuilder();

  Step(ShardUpkeep.Tools tools, int shard, StateView state) {
    this.tools = tools;
    this.shard = shard;
    this.state = state;
    blobs = tools.blobs();
  }

  /** Notes what is wrong with the segment, or no longer is. */
  void examine(ByteString id, SegmentRecord record) {
    inspect(record, Inspect.newBuilder().setSegment(read(id, record, record.getLocation())))
        .ifPresent(found -> note(id, record, found));
  }

  /** Puts the segment in the new container if it can be read. Damaged bytes stay where they are. */
  void move(ByteString id, SegmentRecord record) {
    Segment stored = read(id, record, record.getLocation());
    boolean rewrite = record.getGarbageBytes() > 0 || record.getDataKey() < requiredKey(record);
    Inspected found =
        inspect(record, Inspect.newBuilder().setSegment(stored).setRewrite(rewrite)).orElse(null);
    if (found == null) {
      return;
    }
    if (found.getReadable()
        && found.getManifest().isEmpty()
        && found.getDamaged() == record.getDamaged()) {
      place(stored, record, found);
    } else {
      // The index must learn of it first. If it can be read, it moves next time.
      note(id, record, found);
    }
  }

  void rebuild(ByteString id, SegmentRecord record, List<Segment> donors, int newestKey) {
    Segment stored = read(id, record, record.getLocation());
    inspect(
            record,
            Inspect.newBuilder()
                .setSegment(stored)
                .setRewrite(true)
                .addAllDonors(donors)
                .setDataKey(newestKey))
        .filter(found -> !found.getBody().isEmpty())
        .ifPresent(found -> place(stored, record, found));
  }

  /** The shard refuses this for a container that is still in use. */
  void condemn(ByteString containerId) {
    condemn.addIds(containerId);
  }

  void goOnAfter(ByteString key) {
    result.getNextBuilder().setAfter(key);
  }

  /** The body is empty if it cannot be read. */
  Segment read(ByteString id, SegmentRecord record, Location location) {
    Segment.Builder segment =
        Segment.newBuilder()
            .setId(id)
            .setManifest(record.getManifest())
            .setContentBytes(record.getContentBytes());
    if (Locations.isPlausible(location)) {
      result.setBytesRead(result.getBytesRead() + location.getLength());
      unlessDamaged(() ->
              blobs.read(
                  BlobNames.container(location.getContainerId()),
                  location.getOffset(),
                  location.getLength()))
          .ifPresent(segment::setBody);
    }
    return segment.build();
  }

  /** A bad sector fails twice while the store answers otherwise. An outage is not damage. */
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

  UpkeepResult finish() {
    if (!moved.isEmpty()) {
      tools.room().requireForUpkeep(moved.size());
      ContainerWritten written = moved.writeTo(blobs, shard);
      result
          .setBytesWritten(written.getSize())
          .addCommands(ShardCommand.newBuilder().setRelocate(written));
    }
    if (revise.getFindingsCount() > 0) {
      result.addCommands(ShardCommand.newBuilder().setRevise(revise));
    }
    if (condemn.getIdsCount() > 0) {
      result.addCommands(ShardCommand.newBuilder().setCondemn(condemn));
    }
    return result.build();
  }

  private void place(Segment stored, SegmentRecord record, Inspected found) {
    Segment.Builder segment = stored.toBuilder().setManifest(manifestOf(record, found));
    SegmentBatch batch =
        SegmentBatch.newBuilder()
            .setZoneId(record.getZoneId())
            .setGeneration(ShardTables.generations(state).getCurrent())
            .setShards(ShardTables.share(state).getShards())
            .addSegments(
                found.getBody().isEmpty()
                    ? segment
                    : segment.setBody(found.getBody()).setContentBytes(found.getContentBytes()))
            .build();
    DirectoryEntry.Builder history =
        DirectoryEntry.newBuilder().setRevision(record.getRevision() + 1);
    if (found.getDamaged()) {
      history.setOriginal(record.hasOriginal() ? record.getOriginal() : record.getLocation());
    }
    moved.add(ByteString.EMPTY, batch, history.build());
  }

  /** Also for damage that is known: the reply names the donors that have arrived since. */
  private void note(ByteString id, SegmentRecord record, Inspected found) {
    if (found.getDamaged() && !record.getDamaged()) {
      LOG.error(
          "Segment {} in {} is damaged",
          Bytes.hex(id),
          Bytes.hex(record.getLocation().getContainerId()));
    }
    if (found.getDamaged() || record.getDamaged()) {
      revise.addFindings(
          ShardCommand.Revise.Finding.newBuilder()
              .setSegmentId(id)
              .setRevision(record.getRevision())
              .setDamaged(found.getDamaged())
              .setManifest(manifestOf(record, found)));
    }
  }

  /**
   * Empty if the record itself is damaged. Then nothing can be said of the segment, and it stays.
   */
  private Optional<Inspected> inspect(SegmentRecord record, Inspect.Builder request) {
    request
        .setZoneId(record.getZoneId())
        .setDataKey(
            Math.max(request.getDataKey(), Math.max(record.getDataKey(), requiredKey(record))));
    try {
      return Optional.of(
          tools.keys().callInZone(record.getZoneId(), Calls.INSPECT, request.build()));
    } catch (Refusal refusal) {
      refusal.rethrowUnless(Reason.DAMAGED);
      LOG.error(
          "Segment {} cannot be checked: {}",
          Bytes.hex(request.getSegment().getId()),
          refusal.getMessage());
      return Optional.empty();
    }
  }

  private int requiredKey(SegmentRecord record) {
    return record.hasDataKey() ? ShardTables.zone(state, record.getZoneId()).getDataKey() : 0;
  }

  private static ByteString manifestOf(SegmentRecord record, Inspected found) {
    return found.getManifest().isEmpty() ? record.getManifest() : found.getManifest();
  }
}

package dev.hapax.dedup.task;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.blobstore.Container;
import dev.hapax.dedup.shard.ShardTables;
import dev.hapax.messaging.CommandSender;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Inspect;
import dev.hapax.protocol.calls.InspectResult;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.shard.ContainerWritten;
import dev.hapax.protocol.shard.DirectoryEntry;
import dev.hapax.protocol.shard.Ids;
import dev.hapax.protocol.shard.Location;
import dev.hapax.protocol.shard.SegmentBatch;
import dev.hapax.protocol.shard.SegmentRecord;
import dev.hapax.protocol.shard.ShardCommand;
import dev.hapax.protocol.shard.ShardReply;
import dev.hapax.protocol.shard.ShardTaskResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One step of a task. It reads and checks segments, and then commits what it has gathered. */
final class TaskStep {
  private static final Logger LOG = LoggerFactory.getLogger(TaskStep.class);

  /** The caller gives up after 40 s, and the step must still finish its container and commit. */
  private static final Duration MAX_TIME = Duration.ofSeconds(10);

  /** A segment as it was read from where its record says. */
  record StoredSegment(Segment segment, SegmentRecord record) {}

  final int shard;
  final StateView state;
  final BlobStore blobs;
  final ShardTaskResult.Builder result = ShardTaskResult.newBuilder();

  final SegmentReader reader;

  private final ShardTasks tasks;
  private final long startedNanos;
  private final Container moved = new Container();

  private final ShardCommand.RecordFindings.Builder revise =
      ShardCommand.RecordFindings.newBuilder();
  private final List<ContainerWritten> adopted = new ArrayList<>();
  private final Ids.Builder condemn = Ids.newBuilder();

  public TaskStep(ShardTasks tasks, int shard, StateView state) {
    this.tasks = tasks;
    this.shard = shard;
    this.state = state;
    blobs = tasks.blobs();
    reader = new SegmentReader(blobs);
    startedNanos = tasks.time().nanos();
  }

  boolean isOutOfTime() {
    return tasks.time().nanos() - startedNanos > MAX_TIME.toNanos();
  }

  long bytesRead() {
    return result.getBytesRead() + reader.bytesRead();
  }

  /** Checks the segments, and records new damage and damage that has gone. */
  void examine(Map<ByteString, SegmentRecord> segments) {
    for (StoredSegment stored : read(segments)) {
      inspect(stored.record(), Inspect.newBuilder().setSegment(stored.segment()))
          .ifPresent(found -> addFinding(stored.segment().getId(), stored.record(), found));
    }
  }

  /** Puts the readable segments in the new container. Damaged bytes stay where they are. */
  void move(Map<ByteString, SegmentRecord> segments) {
    read(segments).forEach(it -> move(it.segment(), it.record()));
  }

  /**
   * Copies segments out of an unregistered container, which the given records point into. Only an
   * undamaged copy is taken.
   */
  void recover(Map<ByteString, SegmentRecord> copies) {
    for (StoredSegment copy : read(copies)) {
      InspectResult found =
          inspect(copy.record(), Inspect.newBuilder().setSegment(copy.segment()).setRewrite(true))
              .filter(InspectResult::getReadable)
              .orElse(null);
      if (found != null && !found.getDamaged()) {
        addToContainer(copy.segment(), copy.record(), found);
      }
    }
  }

  /** Returns whether the body decrypts, and has what its manifest says. */
  boolean passesItsCheck(StoredSegment stored) {
    return inspect(stored.record(), Inspect.newBuilder().setSegment(stored.segment()))
        .filter(it -> it.getReadable() && it.getManifest().isEmpty())
        .isPresent();
  }

  private void move(Segment stored, SegmentRecord record) {
    ByteString id = stored.getId();
    boolean rewrite = record.getGarbageBytes() > 0 || record.getDataKey() < requiredKey(record);
    InspectResult found =
        inspect(record, Inspect.newBuilder().setSegment(stored).setRewrite(rewrite)).orElse(null);
    if (found == null) {
      return;
    }
    if (found.getReadable()
        && found.getManifest().isEmpty()
        && found.getDamaged() == record.getDamaged()) {
      addToContainer(stored, record, found);
    } else {
      // The index must learn of the damage first. A readable segment then moves next time.
      addFinding(id, record, found);
    }
  }

  void rebuild(ByteString id, SegmentRecord record, List<Segment> donors, int newestKey) {
    Segment stored = read(Map.of(id, record)).getFirst().segment();
    inspect(
            record,
            Inspect.newBuilder()
                .setSegment(stored)
                .setRewrite(true)
                .addAllDonors(donors)
                .setDataKey(newestKey))
        .filter(found -> !found.getBody().isEmpty())
        .ifPresent(found -> addToContainer(stored, record, found));
  }

  /** The shard refuses this for a container that is still in use. */
  void condemn(ByteString containerId) {
    condemn.addIds(containerId);
  }

  void resumeAfter(ByteString key) {
    result.getNextBuilder().setAfter(key);
  }

  /** The body of a segment that cannot be read is empty. */
  List<StoredSegment> read(Map<ByteString, SegmentRecord> segments) {
    Map<Location, ByteString> bodies =
        reader.read(segments.values().stream().map(SegmentRecord::getLocation).toList());
    List<StoredSegment> read = new ArrayList<>();
    segments.forEach((id, record) ->
        read.add(
            new StoredSegment(
                Segment.newBuilder()
                    .setId(id)
                    .setManifest(record.getManifest())
                    .setContentBytes(record.getContentBytes())
                    .setBody(bodies.getOrDefault(record.getLocation(), ByteString.EMPTY))
                    .build(),
                record)));
    return read;
  }

  /** Registers a container that an earlier cluster wrote. */
  void adopt(ContainerWritten container) {
    result.setBytesRead(result.getBytesRead() + container.getSerializedSize());
    adopted.add(container);
  }

  /** Writes the new container before the command that names it, and condemns its sources last. */
  ShardTaskResult commit() {
    // Adoptions are sent together, since their order does not matter and a restore has millions.
    adopted.stream()
        .map(it -> tasks.send(shard, ShardCommand.newBuilder().setRestore(it)))
        .toList()
        .forEach(CommandSender::reply);
    if (!moved.isEmpty()) {
      tasks.room().requireForUpkeep(moved.size());
      ContainerWritten written = moved.writeTo(blobs, shard);
      result.setBytesWritten(written.getSize());
      run(ShardCommand.newBuilder().setRelocate(written));
    }
    if (revise.getFindingsCount() > 0) {
      result.addAllRepairs(
          run(ShardCommand.newBuilder().setRecordFindings(revise))
              .getSegmentRepairs()
              .getSegmentRepairsList());
    }
    if (condemn.getIdsCount() > 0) {
      result.setCondemned(run(ShardCommand.newBuilder().setCondemn(condemn)).getCondemned());
    }
    return result.setBytesRead(bytesRead()).build();
  }

  private ShardReply run(ShardCommand.Builder command) {
    return CommandSender.reply(tasks.send(shard, command));
  }

  private void addToContainer(Segment stored, SegmentRecord record, InspectResult found) {
    // A slice would keep its whole container in memory.
    Segment.Builder segment =
        stored.toBuilder()
            .setManifest(manifestOf(record, found))
            .setBody(Bytes.detach(stored.getBody()));
    SegmentBatch batch =
        SegmentBatch.newBuilder()
            .setZoneId(record.getZoneId())
            .setGeneration(ShardTables.generations(state).getCurrent())
            .setShards(ShardTables.slotAssignment(state).getShards())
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

  /** Records a finding even if the damage is known, since the reply names new donors. */
  private void addFinding(ByteString id, SegmentRecord record, InspectResult found) {
    if (ShardTables.SEGMENTS.find(state, id).filter(record::equals).isEmpty()) {
      // The segment has moved or gone while it was read, so the finding is void.
      return;
    }
    if (found.getDamaged() && !record.getDamaged()) {
      LOG.error(
          "Segment {} in {} is damaged",
          Bytes.hex(id),
          Bytes.hex(record.getLocation().getContainerId()));
    }
    if (found.getDamaged() || record.getDamaged()) {
      revise.addFindings(
          ShardCommand.RecordFindings.Finding.newBuilder()
              .setSegmentId(id)
              .setRevision(record.getRevision())
              .setDamaged(found.getDamaged())
              .setManifest(manifestOf(record, found)));
    }
  }

  /** Returns nothing if the record itself is damaged. The segment then stays as it is. */
  private Optional<InspectResult> inspect(SegmentRecord record, Inspect.Builder request) {
    request
        .setZoneId(record.getZoneId())
        .setDataKey(
            Math.max(request.getDataKey(), Math.max(record.getDataKey(), requiredKey(record))));
    try {
      return Optional.of(
          tasks.keys().callInZone(record.getZoneId(), Calls.INSPECT, request.build()));
    } catch (Refusal refusal) {
      refusal.rethrowUnlessDamage();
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

  private static ByteString manifestOf(SegmentRecord record, InspectResult found) {
    return found.getManifest().isEmpty() ? record.getManifest() : found.getManifest();
  }
}

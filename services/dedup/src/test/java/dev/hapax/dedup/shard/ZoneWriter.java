package dev.hapax.dedup.shard;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.rig.HostUpload;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.ContainerIds;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.calls.Inspect;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.keys.Privacy;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.shard.Answer;
import dev.hapax.protocol.shard.Directory;
import dev.hapax.protocol.shard.MarkSetCommand;
import dev.hapax.protocol.shard.Receipt;
import dev.hapax.protocol.shard.SegmentRecord;
import dev.hapax.protocol.shard.ShardCommand;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A tenant that uploads through the real shard, and whose every object can be checked. */
final class ZoneWriter {
  /** An upload that has been offered, and whose segments are yet to reach the shard. */
  record Started(HostUpload upload, Window window, List<Segment> segments, ByteString data) {}

  final ByteString zone;
  private final ShardPartition shard;
  private final ObjectName name;
  private final Map<Recipe, ByteString> objects = new LinkedHashMap<>();

  ZoneWriter(ShardPartition shard, Privacy privacy) {
    this.shard = shard;
    zone = shard.host.enclaves.newZone(privacy);
    name = shard.host.newName(zone);
  }

  /** Up to one window. Returns how many index entries it added. */
  long put(ByteString data) {
    long before = shard.indexEntries();
    finish(start(data));
    return shard.indexEntries() - before;
  }

  Started start(ByteString data) {
    HostUpload upload = shard.host.begin(name);
    ByteString rest = data;
    for (; rest.size() > Limits.MAX_FEED_BYTES; rest = rest.substring(Limits.MAX_FEED_BYTES)) {
      upload.feed(rest.substring(0, Limits.MAX_FEED_BYTES), false, false);
    }
    Window window = upload.feedLast(rest);
    Window.Part part = window.getParts(0);
    Answer answer =
        part.hasOffer()
            ? shard.run(ShardCommand.newBuilder().setOffer(part.getOffer())).getAnswer()
            : Answer.getDefaultInstance();
    return new Started(upload, window, upload.pack(window, 0, answer), data);
  }

  Recipe finish(Started started) {
    List<Receipt> receipts = List.of();
    if (!started.segments().isEmpty()) {
      started.segments().forEach(it -> shard.host.segments.put(it.getId(), it));
      long generation = ShardTables.generations(shard.state).getCurrent();
      Directory.Batch batch =
          ShardPartition.batch(zone, started.segments()).toBuilder()
              .setGeneration(generation)
              .build();
      ByteString container = ContainerIds.draw(0, generation);
      receipts =
          ShardPartition.decode(shard.register(container, batch).get(batch.getRequestId()))
              .getStored()
              .getReceiptsList();
    }
    try (HostUpload upload = started.upload()) {
      upload.seal(started.window(), receipts);
      Recipe recipe = upload.finish();
      objects.put(recipe, started.data());
      return recipe;
    }
  }

  /** Ruins the segment's body, and has the shard find out. Returns the donors that it names. */
  List<ByteString> damage(ByteString segmentId) {
    SegmentRecord record = ShardTables.SEGMENTS.find(shard.state, segmentId).orElseThrow();
    Segment ruined =
        Segment.newBuilder().setId(segmentId).setManifest(record.getManifest()).build();
    shard.host.segments.put(segmentId, ruined);
    ByteString manifest =
        Calls.INSPECT
            .invoke(
                shard.host.enclaves.dedup(),
                Inspect.newBuilder().setZoneId(zone).setSegment(ruined).build())
            .getManifest();
    ShardCommand.Builder revise = ShardCommand.newBuilder();
    revise
        .getRecordFindingsBuilder()
        .addFindingsBuilder()
        .setSegmentId(segmentId)
        .setRevision(record.getRevision())
        .setDamaged(true)
        .setManifest(manifest.isEmpty() ? record.getManifest() : manifest);
    return shard.run(revise).getSegmentRepairs().getSegmentRepairs(0).getDonorIdsList();
  }

  /** A whole cycle in which nothing is live. */
  void collectEverything() {
    long generation = ShardTables.generations(shard.state).getCurrent() + 1;
    MarkSetCommand.Builder markSet = MarkSetCommand.newBuilder().setGeneration(generation);
    shard.run(ShardCommand.newBuilder().setMarkSet(markSet.setOpen(0)));
    markSet.setSweep(MarkSetCommand.Sweep.getDefaultInstance());
    while (!shard.run(ShardCommand.newBuilder().setMarkSet(markSet)).getMarkSet().getDone()) {}
    objects.clear();
    shard.host.segments.clear();
  }

  void assertReadsBack(Recipe recipe) {
    assertThat(shard.host.get(name, recipe)).isEqualTo(objects.get(recipe));
  }

  void assertAllReadBack() {
    assertThat(objects).isNotEmpty();
    objects.keySet().forEach(this::assertReadsBack);
  }
}

package dev.hapax.enclave.rig;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.calls.BeginLookup;
import dev.hapax.protocol.calls.CheckMarks;
import dev.hapax.protocol.calls.Inspect;
import dev.hapax.protocol.calls.InspectResult;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.calls.Mark;
import dev.hapax.protocol.calls.MarkSetId;
import dev.hapax.protocol.calls.OpenMarkSet;
import dev.hapax.protocol.calls.SegmentVerdict;
import dev.hapax.protocol.calls.SweepIndex;
import dev.hapax.protocol.calls.SweepIndexResult;
import dev.hapax.protocol.calls.SweepSegments;
import dev.hapax.protocol.calls.Trace;
import dev.hapax.protocol.calls.TraceResult;
import dev.hapax.protocol.calls.ZoneSegments;
import dev.hapax.protocol.recipe.NamedRecipe;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.shard.Ids;
import dev.hapax.protocol.shard.Marks;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;

/** A host's part in collection and repair, in the order that the real one keeps. */
public final class HostCollection {
  private final MemoryHost host;
  private final ByteString zoneId;
  private final Enclave dedup;
  private long generation;

  public HostCollection(MemoryHost host, ByteString zoneId) {
    this.host = host;
    this.zoneId = zoneId;
    dedup = host.enclaves.dedup();
  }

  public void open() {
    generation++;
    host.shards.forEach(shard ->
        Calls.OPEN_MARK_SET.invoke(
            dedup,
            OpenMarkSet.newBuilder()
                .setShard(shard.handle)
                .setGeneration(generation)
                .setSlots(1024)
                .build()));
  }

  public void mark(ObjectName name, Recipe recipe) {
    walk(name, recipe, true, (shard, marks) -> mark(shard, Mark.newBuilder().setTraced(marks)));
  }

  public boolean lacksAnyOf(ObjectName name, Recipe recipe) {
    var missing = new AtomicBoolean();
    walk(
        name,
        recipe,
        false,
        (shard, marks) ->
            missing.compareAndSet(
                false,
                Calls.CHECK_MARKS
                    .invoke(
                        dedup, CheckMarks.newBuilder().setSet(setOf(shard)).setMarks(marks).build())
                    .getMissing()));
    return missing.get();
  }

  public void markSound() {
    host.shards.forEach(shard -> mark(shard, Mark.newBuilder().setReadable(stored(host.segments))));
    host.shards.forEach(shard ->
        mark(shard, Mark.newBuilder().setPages(Ids.newBuilder().addAllIds(host.pages.keySet()))));
  }

  /** For one shard. Dead chunks leave the manifests, and then the bodies. */
  public void sweepAndCompact() {
    sweepAndCompact(() -> {});
  }

  public void sweepAndCompact(Runnable afterTopK) {
    MemoryShard shard = host.shards.getFirst();
    SweepIndex.Builder index = SweepIndex.newBuilder().setSet(setOf(shard)).setZoneId(zoneId);
    Calls.SWEEP_INDEX.invoke(dedup, index.build());
    afterTopK.run();
    shard.index.forEach((tag, value) ->
        index.addEntries(LookupResult.Entry.newBuilder().setTag(tag).setValue(value)));
    SweepIndexResult swept = Calls.SWEEP_INDEX.invoke(dedup, index.build());
    swept.getDeadTagsList().forEach(shard.index::remove);
    swept.getEntriesList().forEach(it -> shard.index.put(it.getTag(), it.getValue()));
    for (Map<ByteString, Segment> store : List.of(host.segments, host.pages)) {
      for (SegmentVerdict verdict :
          Calls.SWEEP_SEGMENTS
              .invoke(
                  dedup,
                  SweepSegments.newBuilder()
                      .setSet(setOf(shard))
                      .setSegments(stored(store))
                      .build())
              .getVerdictsList()) {
        ByteString id = verdict.getSegmentId();
        store.compute(
            id,
            (_, old) ->
                verdict.getKept() == 0
                    ? null
                    : old.toBuilder().setManifest(verdict.getManifest()).build());
        if (verdict.getKept() > 0) {
          rewrite(id, List.of());
        }
      }
    }
    Calls.CLOSE_MARK_SET.invoke(dedup, setOf(shard));
  }

  /** Checks a segment, corrects the index, and returns the donors for what it has lost. */
  public List<Segment> examine(ByteString id) {
    inspect(id, Inspect.newBuilder());
    MemoryShard shard = host.shards.getFirst();
    BeginLookup.Builder again = MemoryShard.written(List.of(host.segments.get(id)));
    again.getWrittenBuilder().setRegisteredBefore(true);
    return shard.finish(shard.begin(zoneId, again)).getSegmentRepairsList().stream()
        .flatMap(repair -> repair.getDonorIdsList().stream())
        .map(host.segments::get)
        .toList();
  }

  public InspectResult rewrite(ByteString id, List<Segment> donors) {
    return inspect(id, Inspect.newBuilder().setRewrite(true).addAllDonors(donors));
  }

  public TraceResult trace(Trace.Builder request) {
    return Calls.TRACE.invoke(
        host.enclaves.ingest(), request.setZoneId(zoneId).setShards(host.shards.size()).build());
  }

  private InspectResult inspect(ByteString id, Inspect.Builder request) {
    Segment.Builder segment = host.segments.get(id).toBuilder();
    InspectResult found =
        Calls.INSPECT.invoke(dedup, request.setZoneId(zoneId).setSegment(segment.build()).build());
    if (!found.getManifest().isEmpty()) {
      segment.setManifest(found.getManifest());
    }
    host.segments.put(
        id, (found.getBody().isEmpty() ? segment : segment.setBody(found.getBody())).build());
    return found;
  }

  private void walk(
      ObjectName name, Recipe recipe, boolean withSenders, BiConsumer<MemoryShard, Marks> use) {
    Trace.Builder next =
        Trace.newBuilder().addRecipes(NamedRecipe.newBuilder().setName(name).setRecipe(recipe));
    do {
      TraceResult traced = trace(next.setWithSenders(withSenders));
      traced.getMarksMap().forEach((shard, marks) -> use.accept(host.shards.get(shard), marks));
      next.clear();
      traced
          .getChildrenList()
          .forEach(page -> next.addPagesBuilder().setSegment(host.pages.get(page.getId())));
    } while (next.getPagesCount() > 0);
  }

  private ZoneSegments.Builder stored(Map<ByteString, Segment> store) {
    return ZoneSegments.newBuilder()
        .setZoneId(zoneId)
        .addAllEntries(
            MemoryShard.written(List.copyOf(store.values())).getWritten().getEntriesList());
  }

  private MarkSetId setOf(MemoryShard shard) {
    return MarkSetId.newBuilder().setShard(shard.handle).setGeneration(generation).build();
  }

  private void mark(MemoryShard shard, Mark.Builder request) {
    Calls.MARK.invoke(dedup, request.setSet(setOf(shard)).build());
  }
}

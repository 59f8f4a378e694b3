package dev.hapax.enclave.rig;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Call;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.calls.BeginLookup;
import dev.hapax.protocol.calls.Inspect;
import dev.hapax.protocol.calls.Inspected;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.calls.MarkSetInput;
import dev.hapax.protocol.calls.MarkSetOutput;
import dev.hapax.protocol.calls.NamedRecipe;
import dev.hapax.protocol.calls.OpenMarkSet;
import dev.hapax.protocol.calls.Trace;
import dev.hapax.protocol.calls.Traced;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.recipe.Segment;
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
    walk(
        name,
        recipe,
        true,
        (shard, marks) -> call(Calls.MARK, shard, input().setMarksBox(marks.getBox())));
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
                call(Calls.CHECK_MARKS, shard, input().setMarksBox(marks.getBox())).getMissing()));
    return missing.get();
  }

  public void markSound() {
    host.shards.forEach(shard -> call(Calls.MARK_SOUND, shard, stored(host.segments)));
    host.shards.forEach(
        shard -> call(Calls.PIN_PAGES, shard, input().addAllPageIds(host.pages.keySet())));
  }

  /** For one shard. Dead chunks leave the manifests, and then the bodies. */
  public void sweepAndCompact() {
    sweepAndCompact(() -> {});
  }

  public void sweepAndCompact(Runnable afterTopK) {
    MemoryShard shard = host.shards.getFirst();
    call(Calls.SWEEP_TOP_K, shard, input());
    afterTopK.run();
    MarkSetInput.Builder index = input();
    shard.index.forEach((tag, value) ->
        index.addIndexEntries(LookupResult.Entry.newBuilder().setTag(tag).setValue(value)));
    MarkSetOutput swept = call(Calls.SWEEP_INDEX, shard, index);
    swept.getDeadTagsList().forEach(shard.index::remove);
    swept.getIndexEntriesList().forEach(it -> shard.index.put(it.getTag(), it.getValue()));
    for (Map<ByteString, Segment> store : List.of(host.segments, host.pages)) {
      for (MarkSetOutput.Verdict verdict :
          call(Calls.SWEEP_SEGMENTS, shard, stored(store)).getVerdictsList()) {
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
    call(Calls.CLOSE_MARK_SET, shard, input());
  }

  /** Checks a segment, corrects the index, and returns the donors for what it has lost. */
  public List<Segment> examine(ByteString id) {
    inspect(id, Inspect.newBuilder());
    MemoryShard shard = host.shards.getFirst();
    BeginLookup.Builder again = MemoryShard.written(List.of(host.segments.get(id)));
    again.getWrittenBuilder().setAgain(true);
    return shard.finish(shard.begin(zoneId, again)).getSegmentRepairsList().stream()
        .flatMap(repair -> repair.getDonorIdsList().stream())
        .map(host.segments::get)
        .toList();
  }

  public Inspected rewrite(ByteString id, List<Segment> donors) {
    return inspect(id, Inspect.newBuilder().setRewrite(true).addAllDonors(donors));
  }

  public Traced trace(Trace.Builder request) {
    return Calls.TRACE.invoke(
        host.enclaves.ingest(), request.setZoneId(zoneId).setShards(host.shards.size()).build());
  }

  private Inspected inspect(ByteString id, Inspect.Builder request) {
    Segment.Builder segment = host.segments.get(id).toBuilder();
    Inspected found =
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
      Traced traced = trace(next.setWithSenders(withSenders));
      traced.getMarksMap().forEach((shard, marks) -> use.accept(host.shards.get(shard), marks));
      next.clear();
      traced
          .getChildrenList()
          .forEach(page -> next.addPagesBuilder().setSegment(host.pages.get(page.getId())));
    } while (next.getPagesCount() > 0);
  }

  private MarkSetInput.Builder stored(Map<ByteString, Segment> store) {
    return input()
        .addAllSegments(
            MemoryShard.written(List.copyOf(store.values())).getWritten().getEntriesList());
  }

  private MarkSetInput.Builder input() {
    return MarkSetInput.newBuilder().setZoneId(zoneId).setGeneration(generation);
  }

  private MarkSetOutput call(
      Call<MarkSetInput, MarkSetOutput> call, MemoryShard shard, MarkSetInput.Builder input) {
    return call.invoke(dedup, input.setShard(shard.handle).build());
  }
}

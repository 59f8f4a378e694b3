package dev.hapax.ingest.collection;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.ingest.cluster.Cluster;
import dev.hapax.ingest.cluster.ShardClient;
import dev.hapax.ingest.jobs.Progress;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Locations;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.NamedRecipe;
import dev.hapax.protocol.calls.PageToStore;
import dev.hapax.protocol.calls.Trace;
import dev.hapax.protocol.calls.Traced;
import dev.hapax.protocol.catalog.Hold;
import dev.hapax.protocol.catalog.Records;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.recipe.SegmentRef;
import dev.hapax.protocol.shard.Location;
import dev.hapax.protocol.shard.Marks;
import dev.hapax.protocol.shard.SegmentRecord;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedSet;

/** Walks from catalog records down through their pages, in batches and in bounded memory. */
final class RootWalker {
  private static final int ROOTS_AT_ONCE = 1000;
  private static final int PAGES_AT_ONCE = 64;

  /** Keeps one shard's marks within a Kafka record. */
  private static final int MANIFEST_BYTES_AT_ONCE = 512 * 1024;

  /** Copies share their pages. Forgetting one only means walking it again. */
  private static final int PAGES_REMEMBERED = 16_384;

  /** Says what becomes of the walk's findings. */
  interface Listener {
    /** It may refuse them as damaged. */
    void found(Map<Integer, Marks> marks);

    void unreadable(ObjectName owner, Refusal why);
  }

  private final Cluster cluster;
  private final ShardClient shards;
  private final int shardCount;
  private final Progress progress;
  private final Listener listener;
  private final SequencedSet<ByteString> walked = new LinkedHashSet<>();
  private final List<Records.Entry> batch = new ArrayList<>();
  private int batchBytes;
  private ByteString tenantId = ByteString.EMPTY;
  private Optional<ByteString> tenantsZone = Optional.empty();
  private ByteString zoneId = ByteString.EMPTY;

  RootWalker(
      Cluster cluster, ShardClient shards, int shardCount, Progress progress, Listener listener) {
    this.shardCount = shardCount;
    this.cluster = cluster;
    this.shards = shards;
    this.progress = progress;
    this.listener = listener;
  }

  /** Passes over what is no root, and over the roots of a tenant that has been removed. */
  void add(Records.Entry entry) {
    if (!entry.hasOwner() || !findZone(entry.getOwner())) {
      return;
    }
    ByteString zone = tenantsZone.orElseThrow();
    if (!zone.equals(zoneId)
        || batch.size() == ROOTS_AT_ONCE
        || batchBytes >= MANIFEST_BYTES_AT_ONCE) {
      flush();
    }
    zoneId = zone;
    batch.add(entry);
    batchBytes += entry.getValue().size();
  }

  void flush() {
    if (!batch.isEmpty()) {
      walk(batch);
      progress.advance(batch.size());
      batch.clear();
      batchBytes = 0;
    }
  }

  private boolean findZone(ObjectName owner) {
    if (!owner.getTenantId().equals(tenantId)) {
      Optional<Refusal> damage =
          damageIn(() -> tenantsZone = cluster.keymgr().zoneOf(owner.getTenantId()));
      if (damage.isPresent()) {
        listener.unreadable(owner, damage.get());
        return false;
      }
      tenantId = owner.getTenantId();
    }
    return tenantsZone.isPresent();
  }

  /** Halves a batch that fails until it has the root to blame. */
  private void walk(List<Records.Entry> roots) {
    if (damageIn(() -> walkRoots(roots)).isEmpty()) {
      return;
    }
    if (roots.size() == 1) {
      // Once more: a page may have moved between its look-up and its read.
      damageIn(() -> walkRoots(roots))
          .ifPresent(why -> listener.unreadable(roots.getFirst().getOwner(), why));
    } else {
      walk(roots.subList(0, roots.size() / 2));
      walk(roots.subList(roots.size() / 2, roots.size()));
    }
  }

  private void walkRoots(List<Records.Entry> roots) {
    Trace.Builder trace = Trace.newBuilder();
    List<SegmentRef> pages = new ArrayList<>();
    for (Records.Entry root : roots) {
      if (root.getOwner().getBucket().isEmpty()) {
        pages.addAll(Format.HOLD.decode(root.getValue(), Hold.parser()).getPagesList());
      } else {
        trace.addRecipes(
            NamedRecipe.newBuilder()
                .setName(root.getOwner())
                .setRecipe(Format.RECIPE.decode(root.getValue(), Recipe.parser())));
      }
    }
    pages.addAll(progress.step(() -> trace(trace)));
    walkPages(pages);
  }

  private void walkPages(List<SegmentRef> pages) {
    List<SegmentRef> unseen =
        pages.stream().filter(page -> !walked.contains(page.getId())).distinct().toList();
    for (int at = 0; at < unseen.size(); ) {
      List<SegmentRef> next = unseen.subList(at, Math.min(unseen.size(), at + PAGES_AT_ONCE));
      Trace.Builder trace = Trace.newBuilder();
      List<SegmentRef> children =
          progress.step(() -> trace(load(next, trace)), _ -> trace.build().getSerializedSize());
      List<SegmentRef> taken = next.subList(0, trace.getPagesCount());
      trace.clear();
      walkPages(children);
      taken.forEach(page -> remember(page.getId()));
      at += taken.size();
    }
  }

  /** Adds the first of the pages, and as many of the others as fit. */
  private Trace.Builder load(List<SegmentRef> pages, Trace.Builder trace) {
    Map<ByteString, SegmentRecord> records = shards.records(pages);
    int manifestBytes = 0;
    for (SegmentRef page : pages) {
      SegmentRecord record = requireNonNull(records.get(page.getId()));
      Location location = record.getLocation();
      if (!Locations.isPlausible(location)) {
        throw Refusal.damaged("a page of its recipe has an impossible location");
      }
      ByteString body =
          cluster
              .blobs()
              .read(
                  BlobNames.container(location.getContainerId()),
                  location.getOffset(),
                  location.getLength());
      trace.addPages(
          PageToStore.newBuilder()
              .setSegment(
                  Segment.newBuilder()
                      .setId(page.getId())
                      .setBody(body)
                      .setManifest(record.getManifest())));
      manifestBytes += record.getManifest().size();
      if (manifestBytes >= MANIFEST_BYTES_AT_ONCE) {
        break;
      }
    }
    return trace;
  }

  private List<SegmentRef> trace(Trace.Builder request) {
    Traced traced =
        cluster
            .keys()
            .callInZone(
                zoneId, Calls.TRACE, request.setZoneId(zoneId).setShards(shardCount).build());
    listener.found(traced.getMarksMap());
    return traced.getChildrenList();
  }

  private void remember(ByteString pageId) {
    if (walked.add(Bytes.detach(pageId)) && walked.size() > PAGES_REMEMBERED) {
      walked.removeFirst();
    }
  }

  /** Any other failure ends the job. */
  private static Optional<Refusal> damageIn(Runnable work) {
    try {
      work.run();
      return Optional.empty();
    } catch (Refusal refusal) {
      if (!refusal.isDamage()) {
        throw refusal;
      }
      return Optional.of(refusal);
    }
  }
}

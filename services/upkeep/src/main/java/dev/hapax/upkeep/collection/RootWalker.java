package dev.hapax.upkeep.collection;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.Route;
import dev.hapax.cluster.TenantLookup;
import dev.hapax.cluster.damage.Damage;
import dev.hapax.cluster.damage.Repairer;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Locations;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.PageToStore;
import dev.hapax.protocol.calls.Trace;
import dev.hapax.protocol.calls.TraceResult;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.Hold;
import dev.hapax.protocol.catalog.Records;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.protocol.recipe.NamedRecipe;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.recipe.SegmentRef;
import dev.hapax.protocol.shard.Location;
import dev.hapax.protocol.shard.Marks;
import dev.hapax.protocol.shard.SegmentRecord;
import dev.hapax.upkeep.jobs.Progress;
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

  /** This limit keeps one shard's marks, with those for the senders, within a Kafka record. */
  private static final int MANIFEST_BYTES_AT_ONCE = 256 * 1024;

  /** Copies share their pages. Forgetting one only means walking it again. */
  private static final int PAGES_REMEMBERED = 16_384;

  /** Receives the walk's findings. */
  interface Listener {
    /** Returns false if some of the marked chunks or pages are lost. */
    boolean found(Map<Integer, Marks> marks);

    void damaged(Damage damage);

    /** Returns whether the marks should also say which senders still have each chunk. */
    default boolean wantsSenders() {
      return false;
    }

    /**
     * Reports that what lies below a record or page is unknown. Its root is reported as damaged.
     *
     * @param cause tells that record or page from all others
     */
    default void cannotFollow(ByteString zoneId, ByteString cause) {}
  }

  /** What is wrong below some roots. */
  private static final class Faults {
    /**
     * The first few pages whose bodies did not pass. Their manifests were followed all the same.
     */
    final List<SegmentRef> pages = new ArrayList<>();

    int count;
    boolean inRecord;
    boolean lacksChunks;
    boolean lacksPage;
    boolean cannotFollowRecord;
  }

  private final Cluster cluster;
  private final Repairer repairer;
  private final int shardCount;
  private final Progress progress;
  private final Listener listener;
  private final SequencedSet<ByteString> walked = new LinkedHashSet<>();
  private final List<Records.Entry> batch = new ArrayList<>();
  private int batchBytes;
  private ByteString tenantId = ByteString.EMPTY;
  private Optional<ByteString> tenantsZone = Optional.empty();
  private boolean tenantsKeyIsDamaged;
  private ByteString zoneId = ByteString.EMPTY;

  RootWalker(Cluster cluster, int shardCount, Progress progress, Listener listener) {
    this.cluster = cluster;
    repairer = new Repairer(cluster.shards());
    this.shardCount = shardCount;
    this.progress = progress;
    this.listener = listener;
  }

  /** Queues a record. Skips records that are not roots, and the roots of removed tenants. */
  void add(Records.Entry entry) {
    if (!entry.hasOwner() || !findZone(entry.getOwner().getTenantId())) {
      return;
    }
    if (tenantsKeyIsDamaged) {
      listener.damaged(new Damage(entry.getOwner(), recipeIn(entry), true, List.of()));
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

  /** Returns a root's recipe, or the default instance for a hold or a damaged record. */
  private static Recipe recipeIn(Records.Entry root) {
    try {
      return Format.RECIPE.decode(root.getValue(), Recipe.parser());
    } catch (Refusal holdOrDamaged) {
      return Recipe.getDefaultInstance();
    }
  }

  /** A walk needs no tenant's key. So if that is damaged, the catalog tells the zone. */
  private boolean findZone(ByteString id) {
    if (!id.equals(tenantId)) {
      tenantsKeyIsDamaged = failsOnDamage(() -> tenantsZone = cluster.keymgr().zoneOf(id));
      if (tenantsKeyIsDamaged) {
        tenantsZone =
            new TenantLookup(cluster.catalog())
                .find(id)
                .map(Tenant::getZone)
                .map(name ->
                    cluster
                        .catalog()
                        .query(Route.of(name), CatalogQuery.newBuilder().setZone(name))
                        .getZone()
                        .getId());
      }
      tenantId = id;
    }
    return tenantsZone.isPresent();
  }

  /** Halves a batch that has faults until it has the root to blame. */
  private void walk(List<Records.Entry> roots) {
    if (faultsBelow(roots).count == 0) {
      return;
    }
    if (roots.size() == 1) {
      // The root is walked once more, since a page may have moved between look-up and read.
      reportFaults(roots.getFirst(), faultsBelow(roots));
    } else {
      walk(roots.subList(0, roots.size() / 2));
      walk(roots.subList(roots.size() / 2, roots.size()));
    }
  }

  private void reportFaults(Records.Entry root, Faults faults) {
    if (faults.cannotFollowRecord) {
      ByteString version = recipeIn(root).getVersion();
      listener.cannotFollow(zoneId, version.isEmpty() ? root.getValue() : version);
    }
    // A page's shard can tell damage from an outage of the blob store.
    List<SegmentRecord> pages = new ArrayList<>();
    boolean inRecipe =
        (!faults.pages.isEmpty()
                && failsOnDamage(() -> pages.addAll(repairer.repair(faults.pages))))
            || !pages.isEmpty()
            || faults.inRecord
            || faults.lacksPage
            || faults.cannotFollowRecord;
    if (inRecipe || faults.lacksChunks) {
      listener.damaged(new Damage(root.getOwner(), recipeIn(root), inRecipe, pages));
    }
  }

  private Faults faultsBelow(List<Records.Entry> roots) {
    var faults = new Faults();
    faults.cannotFollowRecord = failsOnDamage(() -> walkRoots(roots, faults));
    faults.count += faults.cannotFollowRecord ? 1 : 0;
    return faults;
  }

  private void walkRoots(List<Records.Entry> roots, Faults faults) {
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
    TraceResult traced = progress.step(() -> trace(trace, faults));
    faults.inRecord = traced.getDamagedIdsCount() > 0;
    pages.addAll(traced.getChildrenList());
    walkPages(pages, faults);
  }

  private void walkPages(List<SegmentRef> pages, Faults faults) {
    List<SegmentRef> unseen =
        pages.stream().filter(page -> !walked.contains(page.getId())).distinct().toList();
    for (int at = 0; at < unseen.size(); ) {
      at += walkFirstOf(unseen.subList(at, Math.min(unseen.size(), at + PAGES_AT_ONCE)), faults);
    }
  }

  /** Returns how many of the pages it has walked. */
  private int walkFirstOf(List<SegmentRef> pages, Faults faults) {
    int faultsBefore = faults.count;
    Trace.Builder trace = Trace.newBuilder();
    TraceResult traced;
    try {
      traced =
          progress.step(
              () -> trace(load(pages, trace), faults), _ -> trace.build().getSerializedSize());
    } catch (Refusal refusal) {
      refusal.rethrowUnlessDamage();
      walkPastLoss(pages, faults);
      return pages.size();
    }
    List<SegmentRef> taken = pages.subList(0, trace.getPagesCount());
    trace.clear();
    taken.stream()
        .filter(page -> traced.getDamagedIdsList().contains(page.getId()))
        .limit(PAGES_AT_ONCE - faults.pages.size())
        .forEach(faults.pages::add);
    walkPages(traced.getChildrenList(), faults);
    // Faults must be found again for each root that shares them.
    if (faults.count == faultsBefore) {
      taken.forEach(page -> remember(page.getId()));
    }
    return taken.size();
  }

  /**
   * Halves the pages to find the lost one. The page is reported as the cause, since its root
   * changes with every write to a volume.
   */
  private void walkPastLoss(List<SegmentRef> pages, Faults faults) {
    if (pages.size() == 1) {
      listener.cannotFollow(zoneId, pages.getFirst().getId());
      faults.lacksPage = true;
      faults.count++;
    } else {
      walkPages(pages.subList(0, pages.size() / 2), faults);
      walkPages(pages.subList(pages.size() / 2, pages.size()), faults);
    }
  }

  /** Adds the first of the pages, and as many of the others as fit. */
  private Trace.Builder load(List<SegmentRef> pages, Trace.Builder trace) {
    Map<ByteString, SegmentRecord> records = cluster.shards().records(pages);
    int manifestBytes = 0;
    for (SegmentRef page : pages) {
      SegmentRecord record = requireNonNull(records.get(page.getId()));
      trace.addPages(
          PageToStore.newBuilder()
              .setSegment(
                  Segment.newBuilder()
                      .setId(page.getId())
                      .setBody(bodyAt(record.getLocation()))
                      .setManifest(record.getManifest())));
      manifestBytes += record.getManifest().size();
      if (manifestBytes >= MANIFEST_BYTES_AT_ONCE) {
        break;
      }
    }
    return trace;
  }

  /** Returns an empty body if it cannot be read, so that the page fails its check. */
  private ByteString bodyAt(Location location) {
    try {
      return Locations.isPlausible(location)
          ? cluster
              .blobs()
              .read(
                  BlobNames.container(location.getContainerId()),
                  location.getOffset(),
                  location.getLength())
          : ByteString.EMPTY;
    } catch (Refusal unreadable) {
      return ByteString.EMPTY;
    }
  }

  private TraceResult trace(Trace.Builder request, Faults faults) {
    TraceResult traced =
        cluster
            .keys()
            .callInZone(
                zoneId,
                Calls.TRACE,
                request
                    .setZoneId(zoneId)
                    .setShards(shardCount)
                    .setWithSenders(listener.wantsSenders())
                    .build());
    boolean lacksChunks = !listener.found(traced.getMarksMap());
    faults.lacksChunks |= lacksChunks;
    faults.count += traced.getDamagedIdsCount() + (lacksChunks ? 1 : 0);
    return traced;
  }

  private void remember(ByteString pageId) {
    if (walked.add(Bytes.detach(pageId)) && walked.size() > PAGES_REMEMBERED) {
      walked.removeFirst();
    }
  }

  /** Returns whether the work failed on damage. Any other failure ends the job. */
  private static boolean failsOnDamage(Runnable work) {
    try {
      work.run();
      return false;
    } catch (Refusal refusal) {
      refusal.rethrowUnlessDamage();
      return true;
    }
  }
}

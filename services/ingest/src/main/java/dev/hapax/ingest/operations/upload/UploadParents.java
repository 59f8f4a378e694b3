package dev.hapax.ingest.operations.upload;

import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.ShardLayout;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.download.SegmentFetcher;
import dev.hapax.ingest.operations.download.VersionFinder;
import dev.hapax.ingest.operations.limits.TransferLimits;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.PrepareWindow;
import dev.hapax.protocol.calls.PrepareWindowResult;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.NamedRecipe;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the earlier objects that an upload is compared with, and brings the enclave their pages and
 * segments. Nothing that goes wrong here fails the upload: the window is then stored without
 * deltas.
 */
final class UploadParents {
  private static final Logger LOG = LoggerFactory.getLogger(UploadParents.class);

  /** A parent can be so scattered that reading it would hold up the upload, and others. */
  private static final Duration MAX_TIME = Duration.ofSeconds(30);

  /** A window's deltas. Its page is safe only if the sources still exist when it commits. */
  record Deltas(PrepareWindowResult result, List<CatalogCommand.Source> sources) {
    static final Deltas NONE = new Deltas(PrepareWindowResult.getDefaultInstance(), List.of());
  }

  private final Cluster cluster;
  private final SegmentFetcher segments;
  private final TransferLimits limits;
  private final Uploader.Request request;
  private final ObjectName name;
  private final ReentrantLock lock = new ReentrantLock();
  private final AtomicLong copiedBytes = new AtomicLong();

  private @Nullable CatalogResult found;

  /** The distance from a place in the upload to the same place in the parent. */
  private volatile @Nullable Long shift;

  UploadParents(
      Cluster cluster,
      SegmentFetcher segments,
      TransferLimits limits,
      Uploader.Request request,
      ObjectName name) {
    this.cluster = cluster;
    this.segments = segments;
    this.limits = limits;
    this.request = request;
    this.name = name;
  }

  /**
   * The time of an upload shows how like its parent it is, so the caller must be able to read that.
   */
  static boolean areAllowedFor(Caller caller) {
    return caller.may(Scope.Action.READ) && !caller.hasOnlyLink();
  }

  /**
   * Refuses as OUTDATED if it meets damage, since the shards' answers may then name lost chunks.
   */
  Deltas compare(PrepareWindow.Builder window, int shards) {
    try {
      CatalogResult parents = find();
      ShardLayout layout = segments.layout();
      if (parents.getParentsCount() == 0 || layout.count() != shards) {
        return Deltas.NONE;
      }
      return limits.compare(name.getTenantId(), () -> compare(window, parents, layout));
    } catch (Refusal refusal) {
      if (refusal.reason() == Reason.OUTDATED) {
        throw refusal;
      }
      LOG.debug("A window is stored without deltas: {}", refusal.getMessage());
      return Deltas.NONE;
    }
  }

  private Deltas compare(PrepareWindow.Builder window, CatalogResult parents, ShardLayout layout) {
    PrepareWindow next =
        PrepareWindow.newBuilder()
            .setUpload(window.getUpload())
            .setWindow(window.getWindow())
            .build();
    PrepareWindowResult result =
        call(
            window
                .addAllParents(parents.getParentsList())
                .setParentStart(parents.getParentStart()));
    long began = cluster.time().nanos();
    try {
      while (result.getNeededCount() > 0) {
        if (cluster.time().nanos() - began > MAX_TIME.toNanos()) {
          throw Refusal.unavailable("its parent takes too long to read");
        }
        result =
            segments.withBodies(
                layout,
                result.getNeededList(),
                bodies -> call(next.toBuilder().addAllBodies(bodies)));
      }
    } catch (Refusal refusal) {
      throw refusal.isDamage()
          ? Refusal.outdated("the upload's parent is damaged or gone")
          : refusal;
    }
    if (result.hasShift()) {
      shift = result.getShift();
    }
    return new Deltas(result, result.hasCopiedBytes() ? sourcesOf(parents) : List.of());
  }

  private PrepareWindowResult call(PrepareWindow.Builder step) {
    // A segment may have come under a new data key since the upload began.
    return cluster.keys().callAsTenant(name.getTenantId(), Calls.PREPARE_WINDOW, step.build());
  }

  private static List<CatalogCommand.Source> sourcesOf(CatalogResult parents) {
    return parents.getParentsList().stream()
        .filter(NamedRecipe::hasRecipe)
        .map(it -> VersionFinder.sourceOf(it.getName(), it.getRecipe()))
        .toList();
  }

  /** The commit checks that the parents exist, so the answer may be stale. */
  private CatalogResult find() {
    lock.lock();
    try {
      if (found == null) {
        Caller caller = request.caller();
        CatalogQuery.FindParents.Builder query =
            CatalogQuery.FindParents.newBuilder()
                .setName(name)
                .setSize(request.size().orElse(0))
                .addAllPrefixes(caller.scope().getPrefixesList())
                .addAllKeys(request.parents());
        found =
            cluster
                .catalog()
                .queryStale(caller.route(), CatalogQuery.newBuilder().setFindParents(query));
        shift = found.getParentsCount() == 0 ? null : found.getParentStart();
      }
      return found;
    } finally {
      lock.unlock();
    }
  }

  /** Has the next window look again, since a parent may be gone. */
  void forget() {
    lock.lock();
    try {
      found = null;
    } finally {
      lock.unlock();
    }
  }

  /** Counts the deltas of a window that the catalog has accepted. */
  void count(Deltas accepted) {
    copiedBytes.addAndGet(accepted.result().getCopiedBytes());
  }

  /** Notes in the recipe what was copied, the last window's deltas included. */
  Recipe describe(Recipe recipe, Deltas last) {
    Recipe.Builder described =
        recipe.toBuilder().setCopiedBytes(copiedBytes.get() + last.result().getCopiedBytes());
    Optional.ofNullable(shift)
        .filter(_ -> !name.getUploadId().isEmpty())
        .ifPresent(it -> described.setParentEnd(Math.max(0, it + recipe.getSize())));
    return described.build();
  }
}

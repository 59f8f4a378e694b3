package dev.hapax.ingest.expiry;

import com.google.protobuf.ByteString;
import dev.hapax.ingest.auth.Caller;
import dev.hapax.ingest.cluster.CatalogClient;
import dev.hapax.ingest.cluster.Cluster;
import dev.hapax.ingest.cluster.Route;
import dev.hapax.ingest.compose.Multiparts;
import dev.hapax.ingest.jobs.JobRunner;
import dev.hapax.ingest.jobs.Progress;
import dev.hapax.ingest.notes.NoteKeeper;
import dev.hapax.ingest.objects.Buckets;
import dev.hapax.ingest.objects.Deleter;
import dev.hapax.messaging.CommandSender;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.bucket.Lifecycle;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogReply;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Listing;
import dev.hapax.protocol.catalog.Multipart;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.jobs.Job;
import dev.hapax.protocol.object.Tag;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Applies every bucket's lifecycle rules. It runs here because only an enclave opens tags. Its
 * deletes are ordinary ones, so the catalog refuses those that a lock forbids.
 */
public final class LifecycleJob {
  /** A version's tags may have 12 KiB. */
  private static final int PAGE = 250;

  /** The tenant changed or removed something between the listing and the delete. */
  private static final Set<Reason> OVERTAKEN =
      Set.of(
          Reason.PRECONDITION_FAILED,
          Reason.NO_SUCH_VERSION,
          Reason.NO_SUCH_UPLOAD,
          Reason.NO_SUCH_BUCKET,
          Reason.UNAUTHENTICATED);

  private final Cluster cluster;
  private final CatalogClient catalog;
  private final Buckets buckets;
  private final Deleter deleter;
  private final Multiparts multiparts;

  public LifecycleJob(
      Cluster cluster,
      CatalogClient catalog,
      Buckets buckets,
      Deleter deleter,
      Multiparts multiparts) {
    this.cluster = cluster;
    this.catalog = catalog;
    this.buckets = buckets;
    this.deleter = deleter;
    this.multiparts = multiparts;
  }

  public JobRunner.Work work() {
    return new JobRunner.Work(Job.Kind.LIFECYCLE, 0, this::run);
  }

  private void run(Progress progress) {
    progress.phase("versions", 0);
    Stream.of("buckets", "deleted", "locked", "uploadsAborted")
        .forEach(figure -> progress.add(figure, 0));
    for (Route route : catalog.partitions()) {
      CatalogQuery.Builder next = CatalogQuery.newBuilder().setExpiring(ByteString.EMPTY);
      do {
        CatalogResult found = progress.step(() -> catalog.query(route, next));
        if (found.hasBucket()) {
          attempt(
              progress,
              "buckets",
              () ->
                  expire(
                      new Caller(found.getTenant().getId(), route),
                      found.getBucket().getName(),
                      progress));
        }
        next.setExpiring(found.getNext());
      } while (!next.getExpiring().isEmpty());
    }
  }

  private void expire(Caller tenant, String bucket, Progress progress) {
    var expiry =
        new Expiry(catalog.clock().earliestMillis(), version -> tagsOf(tenant, version, progress));
    // Read for each page, so that a rule that was taken back soon stops deleting.
    Supplier<Lifecycle> rules = () -> buckets.find(tenant, bucket).getSettings().getLifecycle();
    Lifecycle first = rules.get();
    for (Multipart upload : buckets.allUploads(tenant, bucket, "")) {
      if (expiry.abandons(first, upload)) {
        progress.report();
        attempt(
            progress,
            "uploadsAborted",
            () -> multiparts.abort(new Multiparts.Handle(tenant, bucket, upload.getId())));
      }
    }
    CatalogQuery.ListVersions.Builder query =
        CatalogQuery.ListVersions.newBuilder().setWithTags(true);
    Optional<String> reach = Expiry.reach(first);
    query.getRangeBuilder().setBucket(bucket).setPrefix(reach.orElse("")).setLimit(PAGE);
    for (boolean more = reach.isPresent(); more; ) {
      Listing page =
          progress.step(() -> {
            Listing listed = buckets.versions(tenant, query);
            delete(tenant, bucket, listed.getObjectsList(), rules.get(), expiry)
                .forEach(it -> attempt(progress, "deleted", () -> CommandSender.reply(it)));
            return listed;
          });
      progress.advance(page.getObjectsCount());
      query.setAfterVersion(page.getNextVersion()).getRangeBuilder().setAfter(page.getNext());
      more = page.hasNext();
    }
  }

  private List<Future<CatalogReply>> delete(
      Caller tenant, String bucket, List<Listing.Entry> versions, Lifecycle rules, Expiry expiry) {
    List<Future<CatalogReply>> pending = new ArrayList<>();
    for (int i = 0; i < versions.size(); i++) {
      String key = versions.get(i).getKey();
      boolean hasOlder = i + 1 < versions.size() && versions.get(i + 1).getKey().equals(key);
      expiry
          .decide(rules, versions.get(i))
          .filter(
              delete -> !hasOlder || delete.getPlace() != CatalogCommand.DeleteObject.Place.ALONE)
          .ifPresent(delete ->
              pending.add(
                  deleter.start(
                      tenant,
                      delete.setName(tenant.object(bucket, key)),
                      /* bypassGovernance= */ false)));
    }
    return pending;
  }

  /** Tags that do not open match no rule. */
  private List<Tag> tagsOf(Caller tenant, Listing.Entry version, Progress progress) {
    try {
      return new NoteKeeper(cluster.keys(), tenant.tenantId(), ByteString.EMPTY)
          .tags(version.getVersion(), version.getStanding())
          .getTagsList();
    } catch (Refusal refusal) {
      if (!refusal.isDamage()) {
        throw refusal;
      }
      progress.add("damagedTags", 1);
      return List.of();
    }
  }

  private static void attempt(Progress progress, String figure, Runnable work) {
    try {
      work.run();
      progress.add(figure, 1);
    } catch (Refusal refusal) {
      if (refusal.reason() == Reason.LOCKED) {
        progress.add("locked", 1);
      } else if (!OVERTAKEN.contains(refusal.reason())) {
        throw refusal;
      }
    }
  }
}

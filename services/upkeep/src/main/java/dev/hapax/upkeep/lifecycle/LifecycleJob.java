package dev.hapax.upkeep.lifecycle;

import com.google.protobuf.ByteString;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.NoteCodec;
import dev.hapax.cluster.Route;
import dev.hapax.messaging.CommandSender;
import dev.hapax.protocol.Bytes;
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
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.upkeep.jobs.JobRunner;
import dev.hapax.upkeep.jobs.Progress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Applies every bucket's lifecycle rules. The catalog cannot, because only an enclave decrypts
 * tags. Its deletes are ordinary ones, so the catalog refuses those that a lock forbids.
 */
public record LifecycleJob(Cluster cluster) {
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

  /** A bucket of a tenant, and the catalog partition that has it. */
  private record Target(Route route, ObjectName bucket) {}

  public JobRunner.Work work() {
    return new JobRunner.Work(Job.Kind.LIFECYCLE, 0, this::run);
  }

  private void run(Progress progress) {
    progress.phase("versions", 0);
    Stream.of("buckets", "deleted", "locked", "uploadsAborted")
        .forEach(figure -> progress.add(figure, 0));
    for (Route route : cluster.catalog().partitions()) {
      CatalogQuery.Builder next = CatalogQuery.newBuilder().setExpiring(ByteString.EMPTY);
      do {
        CatalogResult found = progress.step(() -> cluster.catalog().query(route, next));
        if (found.hasBucket()) {
          ObjectName bucket =
              ObjectName.newBuilder()
                  .setTenantId(found.getTenant().getId())
                  .setBucket(found.getBucket().getName())
                  .build();
          attempt(progress, "buckets", () -> expire(new Target(route, bucket), progress));
        }
        next.setExpiring(found.getNext());
      } while (!next.getExpiring().isEmpty());
    }
  }

  private void expire(Target target, Progress progress) {
    var expiry =
        new Expiry(
            cluster.catalog().clock().earliestMillis(),
            version -> tagsOf(target, version, progress));
    // The rules are read for each page, so that a withdrawn rule soon stops deleting.
    Supplier<Lifecycle> rules =
        () ->
            cluster
                .catalog()
                .query(target.route(), CatalogQuery.newBuilder().setSettings(target.bucket()))
                .getSettings()
                .getLifecycle();
    Lifecycle first = rules.get();
    for (Multipart upload : cluster.catalog().allUploads(target.route(), target.bucket())) {
      if (expiry.abandons(first, upload)) {
        progress.report();
        CatalogCommand.Builder abort =
            CatalogCommand.newBuilder()
                .setAbortMultipart(target.bucket().toBuilder().setUploadId(upload.getId()));
        attempt(progress, "uploadsAborted", () -> cluster.catalog().run(target.route(), abort));
      }
    }
    CatalogQuery.ListVersions.Builder query =
        CatalogQuery.ListVersions.newBuilder().setWithTags(true);
    Optional<String> prefix = Expiry.commonPrefix(first);
    query
        .getRangeBuilder()
        .setTenantId(target.bucket().getTenantId())
        .setBucket(target.bucket().getBucket())
        .setPrefix(prefix.orElse(""))
        .setLimit(PAGE);
    for (boolean more = prefix.isPresent(); more; ) {
      Listing page =
          progress.step(() -> {
            Listing listed =
                cluster
                    .catalog()
                    .query(target.route(), CatalogQuery.newBuilder().setListVersions(query))
                    .getListing();
            delete(target, listed.getObjectsList(), rules.get(), expiry)
                .forEach(it -> attempt(progress, "deleted", () -> CommandSender.reply(it)));
            return listed;
          });
      progress.advance(page.getObjectsCount());
      query.setAfterVersion(page.getNextVersion()).getRangeBuilder().setAfter(page.getNext());
      more = page.hasNext();
    }
  }

  private List<Future<CatalogReply>> delete(
      Target target, List<Listing.Entry> versions, Lifecycle rules, Expiry expiry) {
    List<Future<CatalogReply>> pending = new ArrayList<>();
    for (int i = 0; i < versions.size(); i++) {
      String key = versions.get(i).getKey();
      boolean hasOlder = i + 1 < versions.size() && versions.get(i + 1).getKey().equals(key);
      expiry
          .decide(rules, versions.get(i))
          .filter(
              delete -> !hasOlder || delete.getPlace() != CatalogCommand.DeleteObject.Place.ALONE)
          .map(delete ->
              delete
                  .setName(target.bucket().toBuilder().setKey(key))
                  .setMarkerVersion(Bytes.randomId()))
          .ifPresent(delete ->
              pending.add(
                  cluster
                      .catalog()
                      .send(
                          target.route(),
                          CatalogCommand.newBuilder()
                              .setDeleteObject(delete)
                              .setBypass(CatalogCommand.Bypass.NO_LOCK))));
    }
    return pending;
  }

  /** Tags that cannot be decrypted match no rule. */
  private List<Tag> tagsOf(Target target, Listing.Entry version, Progress progress) {
    try {
      return new NoteCodec(cluster.keys(), target.bucket().getTenantId(), ByteString.EMPTY)
          .tags(version.getVersion(), version.getVersionState())
          .getTagsList();
    } catch (Refusal refusal) {
      refusal.rethrowUnlessDamage();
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

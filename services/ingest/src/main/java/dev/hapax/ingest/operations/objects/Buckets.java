package dev.hapax.ingest.operations.objects;

import dev.hapax.cluster.Cluster;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.bucket.BucketChange;
import dev.hapax.protocol.bucket.BucketSettings;
import dev.hapax.protocol.bucket.Versioning;
import dev.hapax.protocol.catalog.Bucket;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Listing;
import dev.hapax.protocol.catalog.Multipart;
import dev.hapax.protocol.catalog.Scope.Action;
import java.util.List;

/** A tenant's buckets and listings for both APIs, limited to what the caller's key allows. */
public record Buckets(Cluster cluster) {

  public List<Bucket> list(Caller caller) {
    return query(caller, CatalogQuery.newBuilder().setBuckets(caller.tenantId()))
        .getBucketsList()
        .stream()
        .filter(it -> caller.maySeeBucket(it.getName()))
        .toList();
  }

  /** Returns the bucket and its settings. */
  public CatalogResult find(Caller caller, String bucket) {
    caller.requireSees(bucket);
    return query(
        caller, CatalogQuery.newBuilder().setSettings(caller.object(Names.bucket(bucket), "")));
  }

  /** Settings may name any object, so the caller's key must cover the whole bucket. */
  public BucketSettings settings(Caller caller, String bucket) {
    caller.require(caller.may(Action.MANAGE) ? Action.MANAGE : Action.READ, bucket, "");
    return find(caller, bucket).getSettings();
  }

  /** Returns false if the bucket exists. Tools call this before uploads, so any writer may. */
  public boolean create(Caller caller, Bucket.Builder bucket) {
    caller.requireIn(Action.WRITE, bucket.getName());
    if (bucket.hasLock()) {
      caller.require(Action.MANAGE, bucket.getName(), "");
    }
    CatalogCommand.CreateBucket.Builder create =
        CatalogCommand.CreateBucket.newBuilder()
            .setTenantId(caller.tenantId())
            .setBucket(bucket.setCreatedMillis(cluster.time().millis()));
    return cluster
        .catalog()
        .run(caller.route(), CatalogCommand.newBuilder().setCreateBucket(create))
        .getCreated();
  }

  public void delete(Caller caller, String bucket) {
    caller.require(Action.DELETE, bucket, "");
    // Otherwise a key could get rid of the settings by creating the bucket again.
    if (!caller.may(Action.MANAGE)) {
      CatalogResult found = find(caller, bucket);
      Refusal.forbidUnless(
          found.getBucket().getVersioning() == Versioning.OFF && !found.hasSettings(),
          "only a key that may manage deletes a bucket that has settings");
    }
    CatalogCommand.DeleteBucket.Builder delete =
        CatalogCommand.DeleteBucket.newBuilder()
            .setTenantId(caller.tenantId())
            .setBucket(Names.bucket(bucket));
    cluster.catalog().run(caller.route(), CatalogCommand.newBuilder().setDeleteBucket(delete));
  }

  public void configure(Caller caller, String bucket, BucketChange change) {
    caller.require(Action.MANAGE, bucket, "");
    CatalogCommand.ConfigureBucket.Builder configure =
        CatalogCommand.ConfigureBucket.newBuilder()
            .setTenantId(caller.tenantId())
            .setBucket(Names.bucket(bucket))
            .setChange(change);
    cluster
        .catalog()
        .run(caller.route(), CatalogCommand.newBuilder().setConfigureBucket(configure));
  }

  /** Whoever replaces a bucket's key can make all that it holds unreadable. */
  public static void requireEveryAction(Caller caller, String bucket) {
    List.of(Action.READ, Action.WRITE, Action.DELETE, Action.MANAGE)
        .forEach(action -> caller.require(action, bucket, ""));
  }

  public void changeKeys(Caller caller, CatalogCommand.ChangeBucketKeys.Builder change) {
    requireEveryAction(caller, change.getBucket());
    cluster
        .catalog()
        .run(
            caller.route(),
            CatalogCommand.newBuilder().setChangeBucketKeys(change.setTenantId(caller.tenantId())));
  }

  public Listing objects(Caller caller, CatalogQuery.ListObjects.Builder range) {
    caller.require(Action.READ, range.getBucket(), range.getPrefix());
    return query(
            caller, CatalogQuery.newBuilder().setListObjects(range.setTenantId(caller.tenantId())))
        .getListing();
  }

  public Listing versions(Caller caller, CatalogQuery.ListVersions.Builder query) {
    caller.require(Action.READ, query.getRange().getBucket(), query.getRange().getPrefix());
    query.getRangeBuilder().setTenantId(caller.tenantId());
    return query(caller, CatalogQuery.newBuilder().setListVersions(query)).getListing();
  }

  /**
   * An upload's id reveals its parts' sizes and hashes to any key that may write there. So a key
   * without read must know only the ids of the uploads that it began.
   */
  public CatalogResult uploads(Caller caller, CatalogQuery.ListUploads.Builder query) {
    caller.require(Action.READ, query.getBucket(), query.getPrefix());
    return query(
        caller, CatalogQuery.newBuilder().setListUploads(query.setTenantId(caller.tenantId())));
  }

  public List<Multipart> allUploads(Caller caller, String bucket, String prefix) {
    caller.require(Action.READ, Names.bucket(bucket), prefix);
    return cluster.catalog().allUploads(caller.route(), caller.object(bucket, prefix));
  }

  private CatalogResult query(Caller caller, CatalogQuery.Builder query) {
    return cluster.catalog().query(caller.route(), query);
  }
}

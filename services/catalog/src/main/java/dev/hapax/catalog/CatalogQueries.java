package dev.hapax.catalog;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.Account;
import dev.hapax.protocol.catalog.Bucket;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Partition;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.jobs.DamagedObjects;
import dev.hapax.protocol.recipe.ObjectName;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Reads of a catalog partition's state. A named record that is missing stays unset. */
public final class CatalogQueries {
  private CatalogQueries() {}

  public static byte[] answer(StateView state, ByteString bytes) {
    CatalogQuery query = Format.CATALOG_QUERY.decode(bytes, CatalogQuery.parser());
    Partition partition = CatalogTables.partition(state);
    if (!query.hasTotals() && !query.hasJobs()) {
      CatalogTables.requireServing(partition);
    }
    CatalogResult.Builder result =
        CatalogResult.newBuilder().setPosition(state.position()).setPartition(partition);
    switch (query.getQueryCase()) {
      case ZONE -> CatalogTables.ZONES.find(state, query.getZoneBytes()).ifPresent(result::setZone);
      case ZONES ->
          result.addAllZones(
              CatalogTables.ZONES
                  .page(
                      state,
                      ByteString.EMPTY,
                      query.getZones().getFrom(),
                      query.getZones().getLimit())
                  .values());
      case TENANT ->
          CatalogTables.TENANT_NAMES
              .find(state, query.getTenantBytes())
              .ifPresent(result::setTenant);
      case CREDENTIAL ->
          CatalogTables.CREDENTIALS
              .find(state, query.getCredentialBytes())
              .ifPresent(it ->
                  CatalogTables.TENANTS
                      .find(state, it.getTenantId())
                      .filter(tenant -> !tenant.getRemoved())
                      .ifPresent(tenant -> result.setTenant(tenant).setCredential(it)));
      case TENANT_ID ->
          CatalogTables.TENANTS.find(state, query.getTenantId()).ifPresent(result::setTenant);
      case USAGE ->
          result
              .setTenant(CatalogTables.tenant(state, query.getUsage()))
              .setUsage(CatalogTables.usage(state, query.getUsage()));
      case BUCKETS -> result.addAllBuckets(buckets(state, query.getBuckets()));
      case OBJECT -> {
        WriteTarget target = WriteTarget.of(state, query.getObject());
        result.setBucket(target.bucket()).setRecipe(target.existing());
      }
      case VOLUME -> {
        VolumeCommands.find(state, query.getVolume()).ifPresent(result::setRecipe);
        result.setTenant(CatalogTables.tenant(state, query.getVolume().getTenantId()));
      }
      case LIST_VOLUMES -> result.putAllVolumes(VolumeCommands.list(state, query.getListVolumes()));
      case FIND_VERSION -> findVersion(state, query.getFindVersion(), result);
      case LIST_VERSIONS ->
          result.setListing(new VersionLister(state, query.getListVersions()).list());
      case SETTINGS -> settings(state, query.getSettings(), result);
      case EXPIRING -> nextExpiring(state, query.getExpiring(), result);
      case CREDENTIALS -> {
        ByteString id = CatalogTables.tenant(state, query.getCredentials()).getId();
        result.addAllCredentials(
            CatalogTables.TENANT_CREDENTIALS.page(state, id, id, Integer.MAX_VALUE).values());
      }
      case LIST_OBJECTS ->
          result.setListing(new ObjectLister(state, query.getListObjects()).list());
      case CHECK_PUT -> {
        CatalogQuery.CheckPut put = query.getCheckPut();
        WriteTarget target = WriteTarget.of(state, put.getName());
        target.check(put.getConditions());
        target.checkQuota(put.getSize()).ifPresent(result::setQuotaLeft);
        if (target.isPart()) {
          result.addUploads(CatalogTables.multipart(state, put.getName()));
        }
        result
            .setMayStage(Staging.hasRoom(state))
            .setBucket(target.bucket())
            .setTenant(CatalogTables.tenant(state, put.getName().getTenantId()));
      }
      case FIND_PARENTS -> new ParentFinder(state, query.getFindParents()).answer(result);
      case ACCOUNTS -> accounts(state, query.getAccounts(), result);
      case TOTALS ->
          result
              .setUsage(CatalogTables.usage(state, ByteString.EMPTY))
              .setDeletedBytes(CatalogTables.deletedBytes(state))
              .setStaging(Staging.queue(state));
      case NEXT_STAGED -> result.addAllStaged(Staging.nextBatch(state, query.getNextStaged()));
      case LIST_UPLOADS -> UploadQueries.uploads(state, query.getListUploads(), result);
      case LIST_PARTS -> UploadQueries.parts(state, query.getListParts(), result);
      case SCAN -> result.setRecords(RecordScan.answer(state, query.getScan()));
      case JOBS ->
          result.setClusterState(CatalogTables.clusterState(state)).addAllJobs(Jobs.all(state));
      case SIZES ->
          result.addAllSizes(
              SizeHistory.read(state, query.getSizes().getSpan(), query.getSizes().getNowMillis()));
      case DAMAGED -> result.setDamaged(damaged(state, query.getDamaged()));
      case QUERY_NOT_SET -> throw new Refusal(Reason.NOT_IMPLEMENTED, "unknown catalog query");
    }
    return Format.CATALOG_RESULT.encode(result.build());
  }

  private static void accounts(
      StateView state, CatalogQuery.ListAccounts query, CatalogResult.Builder result) {
    for (Tenant tenant :
        CatalogTables.TENANT_NAMES
            .page(state, ByteString.EMPTY, query.getFrom(), query.getLimit())
            .values()) {
      result.addAccounts(
          Account.newBuilder()
              .setTenant(tenant)
              .setUsage(CatalogTables.usage(state, tenant.getId()))
              .setMeter(Meters.read(state, tenant.getId(), query.getSteadyMillis())));
    }
  }

  private static void findVersion(
      StateView state, CatalogQuery.FindVersion query, CatalogResult.Builder result) {
    ObjectName name = query.getName();
    result
        .setTenant(CatalogTables.tenant(state, name.getTenantId()))
        .setBucket(CatalogTables.bucket(state, name.getTenantId(), name.getBucket()));
    var history = new VersionHistory(state, name);
    (query.hasVersion() ? history.find(query.getVersion()) : history.latest())
        .ifPresent(result::setRecipe);
  }

  private static void settings(StateView state, ObjectName name, CatalogResult.Builder result) {
    result.setBucket(CatalogTables.bucket(state, name.getTenantId(), name.getBucket()));
    CatalogTables.SETTINGS
        .find(state, CatalogTables.bucketKey(name.getTenantId(), name.getBucket()))
        .ifPresent(result::setSettings);
  }

  /** Finds the next bucket with lifecycle rules. It may find none and still return a cursor. */
  private static void nextExpiring(StateView state, ByteString from, CatalogResult.Builder result) {
    var seen = new AtomicInteger();
    CatalogTables.SETTINGS.scan(
        state,
        ByteString.EMPTY,
        from,
        (key, settings) -> {
          if (settings.getLifecycle().getRulesCount() > 0) {
            CatalogTables.TENANTS
                .find(state, key.substring(0, Limits.ID_BYTES))
                .filter(tenant -> !tenant.getRemoved())
                .ifPresent(result::setTenant);
          }
          if (result.hasTenant()) {
            CatalogTables.BUCKETS.find(state, key).ifPresent(result::setBucket);
          } else if (seen.incrementAndGet() < Limits.MAX_LIST_ENTRIES) {
            return true;
          }
          result.setNext(Bytes.successor(key));
          return false;
        });
  }

  private static DamagedObjects damaged(StateView state, ByteString from) {
    ByteString scrub = Bytes.of(CatalogTables.clusterState(state).getReportingScrub());
    DamagedObjects.Builder page = DamagedObjects.newBuilder();
    CatalogTables.DAMAGED.scan(
        state,
        scrub,
        scrub.concat(from),
        (key, object) -> {
          if (page.getEntriesCount() == Limits.MAX_LIST_ENTRIES) {
            page.setNext(key.substring(scrub.size()));
          } else {
            page.addEntries(object);
          }
          return page.getNext().isEmpty();
        });
    return page.build();
  }

  private static List<Bucket> buckets(StateView state, ByteString tenantId) {
    ByteString prefix = CatalogTables.bucketKey(CatalogTables.tenant(state, tenantId).getId(), "");
    List<Bucket> buckets = new ArrayList<>();
    CatalogTables.BUCKETS.scan(state, prefix, prefix, (_, bucket) -> buckets.add(bucket));
    return buckets;
  }
}

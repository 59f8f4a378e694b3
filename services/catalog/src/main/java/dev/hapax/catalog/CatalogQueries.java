package dev.hapax.catalog;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.Bucket;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Partition;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.jobs.DamagedObjects;
import java.util.ArrayList;
import java.util.List;

/** Reads of a catalog partition's committed state. A named record that is missing stays unset. */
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
      case TENANT ->
          CatalogTables.TENANT_NAMES
              .find(state, query.getTenantBytes())
              .ifPresent(result::setTenant);
      case CREDENTIAL ->
          CatalogTables.CREDENTIALS
              .find(state, query.getCredentialBytes())
              .filter(it ->
                  CatalogTables.TENANTS
                      .find(state, it.getTenantId())
                      .filter(tenant -> !tenant.getRemoved())
                      .isPresent())
              .ifPresent(result::setCredential);
      case TENANT_ID ->
          CatalogTables.TENANTS.find(state, query.getTenantId()).ifPresent(result::setTenant);
      case USAGE ->
          result
              .setTenant(CatalogTables.tenant(state, query.getUsage()))
              .setUsage(CatalogTables.usage(state, query.getUsage()));
      case BUCKETS -> result.addAllBuckets(buckets(state, query.getBuckets()));
      case OBJECT -> {
        ObjectSlot slot = ObjectSlot.of(state, query.getObject());
        result.setBucket(slot.bucket()).setRecipe(slot.existing());
      }
      case LIST_OBJECTS -> result.setListing(new Lister(state, query.getListObjects()).list());
      case CHECK_PUT -> {
        CatalogQuery.CheckPut put = query.getCheckPut();
        ObjectSlot slot = ObjectSlot.of(state, put.getName());
        slot.check(put.getConditions());
        slot.checkQuota(put.getSize()).ifPresent(result::setRoom);
        result
            .setBucket(slot.bucket())
            .setTenant(CatalogTables.tenant(state, put.getName().getTenantId()));
      }
      case TOTALS -> result.setUsage(CatalogTables.usage(state, ByteString.EMPTY));
      case LIST_UPLOADS -> UploadQueries.uploads(state, query.getListUploads(), result);
      case LIST_PARTS -> UploadQueries.parts(state, query.getListParts(), result);
      case SCAN -> result.setRecords(RecordScan.answer(state, query.getScan()));
      case JOBS -> result.setLedger(CatalogTables.ledger(state)).addAllJobs(Jobs.all(state));
      case DAMAGED -> result.setDamaged(damaged(state, query.getDamaged()));
      case QUERY_NOT_SET -> throw new Refusal(Reason.NOT_IMPLEMENTED, "unknown catalog query");
    }
    return Format.CATALOG_RESULT.encode(result.build());
  }

  private static DamagedObjects damaged(StateView state, ByteString from) {
    ByteString scrub = Bytes.of(CatalogTables.ledger(state).getReportingScrub());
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

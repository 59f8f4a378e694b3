package dev.hapax.catalog;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.Bucket;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.failure.Reason;
import java.util.ArrayList;
import java.util.List;

/** Reads of a catalog partition's committed state. A named record that is missing stays unset. */
final class CatalogQueries {
  private CatalogQueries() {}

  static byte[] answer(StateView state, ByteString bytes) {
    CatalogQuery query = Format.CATALOG_QUERY.decode(bytes, CatalogQuery.parser());
    CatalogResult.Builder result = CatalogResult.newBuilder().setPosition(state.position());
    switch (query.getQueryCase()) {
      case ZONE -> CatalogTables.ZONES.find(state, query.getZoneBytes()).ifPresent(result::setZone);
      case TENANT ->
          CatalogTables.TENANT_NAMES
              .find(state, query.getTenantBytes())
              .ifPresent(result::setTenant);
      case CREDENTIAL ->
          CatalogTables.CREDENTIALS
              .find(state, query.getCredentialBytes())
              .ifPresent(result::setCredential);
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
        result.setBucket(slot.bucket());
      }
      case TOTALS -> result.setUsage(CatalogTables.usage(state, ByteString.EMPTY));
      case QUERY_NOT_SET -> throw new Refusal(Reason.NOT_IMPLEMENTED, "unknown catalog query");
    }
    return Format.CATALOG_RESULT.encode(result.build());
  }

  private static List<Bucket> buckets(StateView state, ByteString tenantId) {
    ByteString prefix = CatalogTables.bucketKey(tenantId, "");
    List<Bucket> buckets = new ArrayList<>();
    CatalogTables.BUCKETS.scan(state, prefix, prefix, (_, bucket) -> buckets.add(bucket));
    return buckets;
  }
}

package dev.hapax.catalog;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.recipe.ObjectName;

/** Pages of a bucket's multipart uploads, and of one upload's parts. */
final class UploadQueries {
  /** A part's recipe may have 5 KiB. */
  private static final int MAX_PARTS_IN_PAGE = 1000;

  private UploadQueries() {}

  static void uploads(
      StateView state, CatalogQuery.ListUploads query, CatalogResult.Builder result) {
    result.setBucket(CatalogTables.bucket(state, query.getTenantId(), query.getBucket()));
    ByteString bucket = CatalogTables.objectPrefix(query.getTenantId(), query.getBucket());
    int limit = Math.clamp(query.getLimit(), 1, Limits.MAX_LIST_ENTRIES);
    CatalogTables.MULTIPARTS.scan(
        state,
        bucket,
        Bytes.successor(bucket.concat(query.getAfter())),
        (_, upload) -> {
          if (upload.getKey().startsWith(query.getPrefix())) {
            if (result.getUploadsCount() == limit) {
              result.setMore(true);
            } else {
              result.addUploads(upload);
            }
          }
          return !result.getMore();
        });
  }

  static void parts(StateView state, CatalogQuery.ListParts query, CatalogResult.Builder result) {
    ObjectName from = query.getFrom();
    result
        .setTenant(CatalogTables.tenant(state, from.getTenantId()))
        .setBucket(CatalogTables.bucket(state, from.getTenantId(), from.getBucket()))
        .addUploads(CatalogTables.multipart(state, from));
    int limit = Math.clamp(query.getLimit(), 1, MAX_PARTS_IN_PAGE);
    CatalogTables.PARTS.scan(
        state,
        CatalogTables.uploadKey(from),
        CatalogTables.partKey(from),
        (key, recipe) -> {
          if (result.getPartsCount() == limit) {
            result.setMore(true);
          } else {
            result.putParts(CatalogTables.partNumberIn(key), recipe);
          }
          return !result.getMore();
        });
  }
}

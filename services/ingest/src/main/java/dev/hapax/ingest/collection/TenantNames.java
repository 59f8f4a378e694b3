package dev.hapax.ingest.collection;

import com.google.protobuf.ByteString;
import dev.hapax.ingest.cluster.CatalogClient;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogResult;

/** Finds a tenant's name by its id, for a report. Reports come in runs of one tenant. */
final class TenantNames {
  private final CatalogClient catalog;
  private ByteString lastId = ByteString.EMPTY;
  private String lastName = "";

  TenantNames(CatalogClient catalog) {
    this.catalog = catalog;
  }

  String nameOf(ByteString id) {
    if (!id.equals(lastId)) {
      lastName =
          catalog.partitions().stream()
              .map(route -> catalog.query(route, CatalogQuery.newBuilder().setTenantId(id)))
              .filter(CatalogResult::hasTenant)
              .map(found -> found.getTenant().getName())
              .findFirst()
              .orElse(Bytes.hex(id));
      lastId = id;
    }
    return lastName;
  }
}

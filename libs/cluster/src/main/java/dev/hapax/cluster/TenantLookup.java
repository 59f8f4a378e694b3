package dev.hapax.cluster;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Tenant;
import java.util.Optional;

/**
 * Finds a tenant by its id. It remembers the last one, since findings come in runs of one tenant.
 */
public final class TenantLookup {
  private final CatalogClient catalog;
  private ByteString lastId = ByteString.EMPTY;
  private Optional<Tenant> last = Optional.empty();

  public TenantLookup(CatalogClient catalog) {
    this.catalog = catalog;
  }

  /** Empty for one that has been removed. */
  public Optional<Tenant> find(ByteString id) {
    if (!id.equals(lastId)) {
      last =
          catalog.partitions().stream()
              .map(route -> catalog.query(route, CatalogQuery.newBuilder().setTenantId(id)))
              .filter(CatalogResult::hasTenant)
              .map(CatalogResult::getTenant)
              .findFirst();
      lastId = id;
    }
    return last;
  }
}

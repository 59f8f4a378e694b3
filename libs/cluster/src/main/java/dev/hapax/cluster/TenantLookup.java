package dev.hapax.cluster;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Tenant;
import java.util.Optional;

/** Finds a tenant by its id. The last result is cached, since look-ups come in runs. */
public final class TenantLookup {
  private final CatalogClient catalog;
  private ByteString lastId = ByteString.EMPTY;
  private Optional<Tenant> last = Optional.empty();

  public TenantLookup(CatalogClient catalog) {
    this.catalog = catalog;
  }

  /** Returns nothing if the tenant has been removed. */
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

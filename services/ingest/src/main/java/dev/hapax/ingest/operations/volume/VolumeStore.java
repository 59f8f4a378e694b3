package dev.hapax.ingest.operations.volume;

import dev.hapax.cluster.CatalogClient;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.protocol.VolumeLimits;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import java.util.SortedMap;
import java.util.TreeMap;

/** A tenant's volumes in the catalog, limited to what the caller's key allows. */
public record VolumeStore(CatalogClient catalog) {

  public static ObjectName nameOf(Caller caller, Scope.Action action, String volume) {
    ObjectName name =
        caller.object(VolumeLimits.BUCKET, VolumeLimits.checkedName(volume)).toBuilder()
            .setMode(Mode.VOLUME)
            .build();
    caller.require(action, name);
    return name;
  }

  /** The result has no recipe if there is no such volume. */
  public CatalogResult find(Caller caller, ObjectName name) {
    return catalog.query(caller.route(), CatalogQuery.newBuilder().setVolume(name));
  }

  public SortedMap<String, Recipe> list(Caller caller, String after, int limit) {
    caller.require(Scope.Action.READ, VolumeLimits.BUCKET, "");
    CatalogQuery.ListObjects.Builder range =
        CatalogQuery.ListObjects.newBuilder()
            .setTenantId(caller.tenantId())
            .setAfter(after)
            .setLimit(limit);
    return new TreeMap<>(
        catalog
            .query(caller.route(), CatalogQuery.newBuilder().setListVolumes(range))
            .getVolumesMap());
  }

  public void run(Caller caller, CatalogCommand.Builder command) {
    catalog.run(caller.route(), command);
  }
}

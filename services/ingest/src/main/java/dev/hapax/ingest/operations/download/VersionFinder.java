package dev.hapax.ingest.operations.download;

import dev.hapax.cluster.CatalogClient;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import java.util.Optional;

/** Finds the version that a download or a copy is to read. */
public record VersionFinder(CatalogClient catalog) {
  /**
   * Returns the named version or else the current one, with its bucket. Refuses a delete marker.
   */
  public CatalogResult find(Caller caller, ObjectName name, Optional<VersionId> version) {
    caller.require(Scope.Action.READ, name);
    if (version.isEmpty()) {
      return catalog.query(caller.route(), CatalogQuery.newBuilder().setObject(name));
    }
    CatalogResult found = catalog.findVersion(caller.route(), name, version);
    if (!found.hasRecipe() || found.getRecipe().getVersionState().getMarker()) {
      throw new Refusal(
          Reason.NO_SUCH_VERSION,
          found.hasRecipe() ? "that version is a delete marker" : "the object has no such version");
    }
    return found;
  }

  /** Names a version that must still exist when a recipe that shares its data is committed. */
  public static CatalogCommand.Source sourceOf(ObjectName name, Recipe version) {
    return CatalogCommand.Source.newBuilder()
        .setName(name)
        .setVersion(version.getVersion())
        .setSequence(version.getVersionState().getSequence())
        .build();
  }
}

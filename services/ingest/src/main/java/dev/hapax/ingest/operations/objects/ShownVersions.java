package dev.hapax.ingest.operations.objects;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.VersionIds;
import dev.hapax.protocol.bucket.Versioning;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.protocol.object.VersionState;
import dev.hapax.protocol.recipe.Recipe;
import java.util.Optional;

/** Decides which answers name a version, so that REST and sessions agree. */
public final class ShownVersions {
  private ShownVersions() {}

  /** A write or delete names only a version that no later write can replace, as in S3. */
  public static Optional<VersionId> ofChange(ByteString version, VersionState versionState) {
    return Optional.of(VersionIds.of(version, versionState))
        .filter(_ -> versionState.getVersioned());
  }

  public static Optional<VersionId> ofWrite(Recipe stored) {
    return ofChange(stored.getVersion(), stored.getVersionState());
  }

  /** A read also names a null version, since the bucket may keep it when a newer one comes. */
  public static Optional<VersionId> ofRead(CatalogResult found) {
    return Optional.of(VersionIds.of(found.getRecipe()))
        .filter(_ -> found.getBucket().getVersioning() != Versioning.OFF);
  }
}

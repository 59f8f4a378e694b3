package dev.hapax.ingest.objects;

import com.google.protobuf.ByteString;
import dev.hapax.http.Exchange;
import dev.hapax.protocol.VersionIds;
import dev.hapax.protocol.bucket.Versioning;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.object.Standing;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.protocol.recipe.Recipe;
import java.util.Optional;

/** Decides which answers name a version, so that REST and sessions agree. */
public final class ShownVersions {
  private ShownVersions() {}

  /** A write or delete names only a version that no later write can replace, as in S3. */
  static Optional<VersionId> ofChange(ByteString version, Standing standing) {
    return Optional.of(VersionIds.of(version, standing)).filter(_ -> standing.getVersioned());
  }

  public static Optional<VersionId> ofWrite(Recipe stored) {
    return ofChange(stored.getVersion(), stored.getStanding());
  }

  /** A read also names a null version, since the bucket may keep it when a newer one comes. */
  public static Optional<VersionId> ofRead(CatalogResult found) {
    return Optional.of(VersionIds.of(found.getRecipe()))
        .filter(_ -> found.getBucket().getVersioning() != Versioning.OFF);
  }

  static void send(Exchange exchange, VersionId version) {
    exchange.setHeader("X-Hapax-Version", VersionIds.text(version));
  }
}

package dev.hapax.cluster;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.blobstore.BlobNames.RevokedKey;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.failure.Reason;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The tombstones of revoked access keys. They lie in the blob store beside the checkpoints, so that
 * a restore can leave out a key that its checkpoint still holds.
 *
 * <p>A tombstone is an empty blob, and its name says everything. So damage to a blob's content
 * cannot bring a key back, and a listing is all that anyone reads.
 */
public record RevokedKeys(BlobStore blobs) {
  private static final int NAMES_AT_ONCE = 1000;

  public void add(RevokedKey key) {
    blobs.put(BlobNames.revokedKey(key), List.of());
  }

  /** Refuses a tombstone of an unknown version, since skipping it could revive a key. */
  public Set<String> idsOf(ByteString tenantId) {
    Set<String> ids = new HashSet<>();
    forEachIn(
        BlobNames.revokedKeysOf(tenantId),
        name -> {
          BlobNames.requireKnownRevokedKey(name);
          BlobNames.revokedKeyIn(name).ifPresent(key -> ids.add(key.keyId()));
        });
    return ids;
  }

  /** Revokes the keys that the catalog still accepts, as it does if Kafka has lost recent data. */
  public void applyTo(CatalogClient catalog) {
    var tenants = new TenantLookup(catalog);
    forEachIn(
        BlobNames.REVOKED_KEYS,
        name ->
            BlobNames.revokedKeyIn(name)
                .ifPresent(key ->
                    tenants
                        .find(key.tenantId())
                        .ifPresent(tenant -> apply(key, catalog, Route.of(tenant.getName())))));
  }

  /**
   * Deletes the tombstones whose keys no checkpoint can hold. A checkpoint holds a bounded number
   * of a tenant's keys, so the number of tombstones that stay is bounded too.
   *
   * @param finished a finished checkpoint's number; one with a higher number may be under way
   * @param checkpoints the numbers of all checkpoints, listed after {@code finished} was written
   */
  public void deleteUnneeded(long finished, List<Long> checkpoints, Runnable betweenBlobs) {
    forEachIn(
        BlobNames.REVOKED_KEYS,
        name -> {
          BlobNames.revokedKeyIn(name)
              .filter(key -> key.upTo() < finished)
              .filter(key -> checkpoints.stream().noneMatch(key::mayBeIn))
              .ifPresent(_ -> blobs.delete(name));
          betweenBlobs.run();
        });
  }

  /** Deletes a tenant's tombstones. No restore may be able to bring that tenant back. */
  public void deleteAllOf(ByteString tenantId) {
    forEachIn(BlobNames.revokedKeysOf(tenantId), blobs::delete);
  }

  private static void apply(RevokedKey key, CatalogClient catalog, Route route) {
    if (catalog
        .query(route, CatalogQuery.newBuilder().setCredential(key.keyId()))
        .hasCredential()) {
      CatalogCommand.RevokeCredential.Builder revoked =
          CatalogCommand.RevokeCredential.newBuilder()
              .setTenantId(key.tenantId())
              .setKeyId(key.keyId());
      try {
        catalog.run(
            route,
            CatalogCommand.newBuilder().setRevokeCredential(revoked).setAskedBy(Limits.OPERATOR));
        catalog.run(route, CatalogCommand.newBuilder().setForgetCredential(revoked));
      } catch (Refusal refusal) {
        // Another node was quicker.
        refusal.rethrowUnless(Reason.NOT_FOUND);
      }
    }
  }

  private void forEachIn(String folder, Consumer<String> visitor) {
    for (List<BlobStore.Listed> page = blobs.list(folder, "", NAMES_AT_ONCE);
        !page.isEmpty();
        page = blobs.list(folder, page.getLast().name(), NAMES_AT_ONCE)) {
      page.forEach(blob -> visitor.accept(blob.name()));
    }
  }
}

package dev.hapax.catalog;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.Bucket;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.Usage;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import java.util.Optional;

/**
 * The commands on buckets and objects. Those that return a flag say whether they made something
 * new.
 */
final class ObjectCommands {
  static final int MAX_BUCKETS = 10_000;

  private final State state;
  private final UploadCommands uploads;

  ObjectCommands(State state, UploadCommands uploads) {
    this.state = state;
    this.uploads = uploads;
  }

  boolean createBucket(CatalogCommand.CreateBucket command) {
    ByteString tenantId = CatalogTables.tenant(state, command.getTenantId()).getId();
    Bucket bucket = command.getBucket();
    ByteString key = CatalogTables.bucketKey(tenantId, bucket.getName());
    Optional<Bucket> existing = CatalogTables.BUCKETS.find(state, key);
    if (existing.isPresent()) {
      if (existing.get().getMode() != bucket.getMode()) {
        throw new Refusal(Reason.ALREADY_EXISTS, "the bucket exists, with another mode");
      }
      return false;
    }
    if (CatalogTables.usage(state, tenantId).getBuckets() >= MAX_BUCKETS) {
      throw new Refusal(Reason.QUOTA_EXCEEDED, "a tenant has at most " + MAX_BUCKETS + " buckets");
    }
    CatalogTables.BUCKETS.put(state, key, bucket);
    CatalogTables.addUsage(state, tenantId, Usage.newBuilder().setBuckets(1));
    return true;
  }

  /** Its unfinished uploads go with it. */
  void deleteBucket(CatalogCommand.DeleteBucket command) {
    ByteString tenantId = command.getTenantId();
    String name = CatalogTables.bucket(state, tenantId, command.getBucket()).getName();
    ByteString contents = CatalogTables.objectPrefix(tenantId, name);
    if (!CatalogTables.OBJECTS.page(state, contents, contents, 1).isEmpty()) {
      throw new Refusal(Reason.BUCKET_NOT_EMPTY, "the bucket " + name + " still holds objects");
    }
    uploads.dropAllIn(contents);
    CatalogTables.BUCKETS.delete(state, CatalogTables.bucketKey(tenantId, name));
    CatalogTables.addUsage(state, tenantId, Usage.newBuilder().setBuckets(-1));
  }

  boolean put(CatalogCommand.PutObject command) {
    ObjectName name = command.getName();
    Recipe recipe = command.getRecipe();
    ObjectSlot slot = ObjectSlot.of(state, name);
    if (slot.bucket().getMode() != name.getMode()) {
      throw new Refusal(Reason.NO_SUCH_BUCKET, "the bucket was replaced during the upload");
    }
    if (command.hasKeyGeneration()
        && command.getKeyGeneration()
            < CatalogTables.tenant(state, name.getTenantId()).getKeyGeneration()) {
      throw Refusal.outdated("the tenant's key was rotated before the upload");
    }
    slot.check(command.getConditions());
    long freed =
        command.hasParts() ? uploads.checkParts(name, command.getParts()).getPartBytes() : 0;
    slot.checkQuota(recipe.getSize() - freed);
    requirePagesKept(command);
    if (command.hasParts()) {
      uploads.abort(name.toBuilder().setUploadId(command.getParts().getUploadId()).build());
    }
    uploads.letGo(name.getTenantId(), command.getHoldId());
    boolean created = slot.current().isEmpty();
    if (slot.isPart()) {
      uploads.putPart(name, recipe, recipe.getSize() - slot.size());
    } else {
      CatalogTables.OBJECTS.put(state, CatalogTables.objectKey(name), recipe);
      CatalogTables.addUsage(
          state,
          name.getTenantId(),
          Usage.newBuilder()
              .setLogicalBytes(recipe.getSize() - slot.size())
              .setObjects(created ? 1 : 0));
    }
    return created;
  }

  void delete(CatalogCommand.DeleteObject command) {
    ObjectName name = command.getName();
    ObjectSlot slot = ObjectSlot.of(state, name);
    Refusal.require(!slot.isPart(), "a part goes with its upload");
    slot.check(command.getConditions());
    long size = slot.existing().getSize();
    CatalogTables.OBJECTS.delete(state, CatalogTables.objectKey(name));
    CatalogTables.addUsage(
        state, name.getTenantId(), Usage.newBuilder().setLogicalBytes(-size).setObjects(-1));
  }

  /**
   * All that a recipe names must be pinned in this generation, or lie below a root that still
   * stands.
   */
  private void requirePagesKept(CatalogCommand.PutObject command) {
    if (!command.getHoldId().isEmpty()) {
      uploads.requireHold(command.getName().getTenantId(), command.getHoldId());
    }
    if (command.hasGeneration()) {
      uploads.requireOpenGeneration(command.getGeneration());
    }
    if (command.hasSource()) {
      CatalogCommand.Source source = command.getSource();
      Optional<ByteString> version =
          CatalogTables.OBJECTS
              .find(state, CatalogTables.objectKey(source.getName()))
              .map(Recipe::getVersion);
      if (!version.equals(Optional.of(source.getVersion()))) {
        throw Refusal.outdated("the source changed while it was being copied");
      }
    }
  }
}

package dev.hapax.catalog;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.messaging.state.StateMachine;
import dev.hapax.messaging.state.Table;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.Bucket;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogReply;
import dev.hapax.protocol.catalog.Credential;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.protocol.catalog.Zone;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import java.util.Optional;

/** The commands of one catalog partition. Each checks everything before it changes anything. */
final class CatalogMachine implements StateMachine {
  static final int MAX_BUCKETS = 10_000;

  private final State state;
  private final AppliedCommands applied;

  CatalogMachine(State state) {
    this.state = state;
    applied = new AppliedCommands(state);
  }

  @Override
  public void apply(ByteString requestId, byte[] bytes, Replies replies) {
    CatalogCommand command = Format.CATALOG_COMMAND.decode(bytes, CatalogCommand.parser());
    replies.send(requestId, applied.once(command.getBasis(), requestId, () -> reply(command)));
  }

  @Override
  public void maintain() {
    applied.forgetOld();
  }

  private byte[] reply(CatalogCommand command) {
    try {
      return Format.CATALOG_REPLY.encode(
          CatalogReply.newBuilder().setCreated(run(command)).build());
    } catch (Refusal refusal) {
      return refusal.encode();
    }
  }

  /** Returns whether the command made something that was not there. */
  private boolean run(CatalogCommand command) {
    return switch (command.getCommandCase()) {
      case CREATE_ZONE -> createZone(command.getCreateZone());
      case CREATE_TENANT -> createTenant(command.getCreateTenant());
      case ADD_CREDENTIAL -> addCredential(command.getAddCredential());
      case CREATE_BUCKET -> createBucket(command.getCreateBucket());
      case DELETE_BUCKET -> deleteBucket(command.getDeleteBucket());
      case PUT_OBJECT -> putObject(command.getPutObject());
      case DELETE_OBJECT -> deleteObject(command.getDeleteObject());
      case COMMAND_NOT_SET -> throw new Refusal(Reason.NOT_IMPLEMENTED, "unknown catalog command");
    };
  }

  private boolean createZone(Zone zone) {
    requireFree(CatalogTables.ZONES, zone.getName(), "zone");
    CatalogTables.ZONES.put(state, zone.getNameBytes(), zone);
    return true;
  }

  private boolean createTenant(CatalogCommand.CreateTenant command) {
    Tenant tenant = command.getTenant();
    Credential credential = command.getCredential();
    requireFree(CatalogTables.TENANT_NAMES, tenant.getName(), "tenant");
    requireFree(CatalogTables.CREDENTIALS, credential.getKeyId(), "key");
    CatalogTables.TENANT_NAMES.put(state, tenant.getNameBytes(), tenant);
    CatalogTables.TENANTS.put(state, tenant.getId(), tenant);
    CatalogTables.CREDENTIALS.put(state, credential.getKeyIdBytes(), credential);
    return true;
  }

  private boolean addCredential(Credential credential) {
    CatalogTables.tenant(state, credential.getTenantId());
    requireFree(CatalogTables.CREDENTIALS, credential.getKeyId(), "key");
    CatalogTables.CREDENTIALS.put(state, credential.getKeyIdBytes(), credential);
    return true;
  }

  private boolean createBucket(CatalogCommand.CreateBucket command) {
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
    CatalogTables.addUsage(state, tenantId, 0, 0, 1);
    return true;
  }

  private boolean deleteBucket(CatalogCommand.DeleteBucket command) {
    ByteString tenantId = command.getTenantId();
    String name = CatalogTables.bucket(state, tenantId, command.getBucket()).getName();
    ByteString objects = CatalogTables.objectPrefix(tenantId, name);
    CatalogTables.OBJECTS.scan(
        state,
        objects,
        objects,
        (_, _) -> {
          throw new Refusal(Reason.BUCKET_NOT_EMPTY, "the bucket " + name + " still holds objects");
        });
    CatalogTables.BUCKETS.delete(state, CatalogTables.bucketKey(tenantId, name));
    CatalogTables.addUsage(state, tenantId, 0, 0, -1);
    return false;
  }

  private boolean putObject(CatalogCommand.PutObject command) {
    ObjectName name = command.getName();
    Recipe recipe = command.getRecipe();
    ObjectSlot slot = ObjectSlot.of(state, name);
    if (slot.bucket().getMode() != name.getMode()) {
      throw new Refusal(Reason.NO_SUCH_BUCKET, "the bucket was replaced during the upload");
    }
    slot.check(command.getConditions());
    slot.checkQuota(recipe.getSize());
    boolean created = slot.current().isEmpty();
    CatalogTables.OBJECTS.put(state, CatalogTables.objectKey(name), recipe);
    CatalogTables.addUsage(
        state, name.getTenantId(), recipe.getSize() - slot.size(), created ? 1 : 0, 0);
    return created;
  }

  private boolean deleteObject(CatalogCommand.DeleteObject command) {
    ObjectName name = command.getName();
    ObjectSlot slot = ObjectSlot.of(state, name);
    slot.check(command.getConditions());
    long size = slot.existing().getSize();
    CatalogTables.OBJECTS.delete(state, CatalogTables.objectKey(name));
    CatalogTables.addUsage(state, name.getTenantId(), -size, -1, 0);
    return false;
  }

  private void requireFree(Table<?> table, String name, String kind) {
    if (table.find(state, CatalogTables.text(name)).isPresent()) {
      throw new Refusal(Reason.ALREADY_EXISTS, "there is already a " + kind + " named " + name);
    }
  }
}

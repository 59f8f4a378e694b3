package dev.hapax.catalog;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.messaging.state.StateMachine;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogReply;
import dev.hapax.protocol.catalog.Partition;
import dev.hapax.protocol.catalog.Records;
import dev.hapax.protocol.failure.Reason;
import java.util.Optional;
import java.util.Set;

/**
 * The commands of one catalog partition. Each checks everything before it changes anything.
 *
 * <p>A command's effect and reply follow from the stored state and the command alone, which brings
 * any time and randomness along. So a replay gives the same, and the frequent commands are answered
 * early.
 */
public final class CatalogMachine implements StateMachine {
  /**
   * During an upgrade another release may replay these, so no release may refuse one that its
   * predecessor accepted. A lost destaging only leaves its objects in their records.
   */
  private static final Set<CatalogCommand.CommandCase> ANSWERED_EARLY =
      Set.of(
          CatalogCommand.CommandCase.PUT_OBJECT,
          CatalogCommand.CommandCase.DELETE_OBJECT,
          CatalogCommand.CommandCase.PUT_HOLD,
          CatalogCommand.CommandCase.CREATE_MULTIPART,
          CatalogCommand.CommandCase.ABORT_MULTIPART,
          CatalogCommand.CommandCase.PUT_VOLUME,
          CatalogCommand.CommandCase.ADD_TRAFFIC,
          CatalogCommand.CommandCase.JOB,
          CatalogCommand.CommandCase.DESTAGE);

  /** A partition accepts only these commands while it is being restored. */
  private static final Set<CatalogCommand.CommandCase> WHILE_RESTORING =
      Set.of(
          CatalogCommand.CommandCase.JOB,
          CatalogCommand.CommandCase.CLOSE_BELOW,
          CatalogCommand.CommandCase.RESTORING,
          CatalogCommand.CommandCase.RESTORE,
          CatalogCommand.CommandCase.REMOVE_TENANT,
          CatalogCommand.CommandCase.FORGET_TENANT);

  private final SnapshotState state;
  private final AppliedCommands applied;
  private final Purges purges;
  private final TenantCommands tenants;
  private final UploadCommands uploads;
  private final BucketCommands buckets;
  private final Staging staging;
  private final ObjectCommands objects;
  private final VolumeCommands volumes;
  private final Jobs jobs;

  public CatalogMachine(State stored) {
    state = new SnapshotState(stored);
    applied = new AppliedCommands(state);
    purges = new Purges(state);
    tenants = new TenantCommands(state, purges);
    uploads = new UploadCommands(state, purges);
    buckets = new BucketCommands(state, uploads);
    staging = new Staging(state, uploads);
    objects = new ObjectCommands(state, uploads, staging);
    volumes = new VolumeCommands(state, uploads);
    jobs = new Jobs(state, purges);
  }

  @Override
  public void apply(ByteString requestId, byte[] bytes, Replies replies) {
    CatalogCommand command = Format.CATALOG_COMMAND.decode(bytes, CatalogCommand.parser());
    purges.renewBudget();
    replies.send(requestId, applied.once(command.getBasis(), requestId, () -> reply(command)));
  }

  @Override
  public boolean mayAnswerEarly(byte[] command) {
    try {
      return ANSWERED_EARLY.contains(
          Format.CATALOG_COMMAND.decode(command, CatalogCommand.parser()).getCommandCase());
    } catch (Refusal unreadable) {
      return false;
    }
  }

  @Override
  public void maintain() {
    applied.forgetOld();
    if (!state.partition().getRestoring()) {
      purges.maintain();
    }
  }

  @Override
  public boolean isBehind() {
    return purges.mayHaveWork() || applied.isBehind();
  }

  private byte[] reply(CatalogCommand command) {
    try {
      if (!WHILE_RESTORING.contains(command.getCommandCase())) {
        CatalogTables.requireServing(state.partition());
      }
      return Format.CATALOG_REPLY.encode(run(command).build());
    } catch (Refusal refusal) {
      return refusal.encode();
    }
  }

  private CatalogReply.Builder run(CatalogCommand command) {
    CatalogReply.Builder reply = CatalogReply.newBuilder();
    var context =
        new Locks.CommandContext(
            command.getNowMillis(), command.getClockUncertaintyMillis(), command.getBypass());
    tenantWhoseBytesMayChange(command)
        .ifPresent(id -> Meters.advance(state, id, command.getSteadyMillis()));
    switch (command.getCommandCase()) {
      case CHANGE_TENANT -> tenants.change(command.getChangeTenant());
      case ADD_TRAFFIC -> Meters.add(state, command.getAddTraffic());
      case CREATE_ZONE -> created(reply, () -> tenants.createZone(command.getCreateZone()));
      case CREATE_TENANT -> created(reply, () -> tenants.createTenant(command.getCreateTenant()));
      case ADD_CREDENTIAL ->
          created(
              reply, () -> tenants.addCredential(command.getAddCredential(), command.getAskedBy()));
      case REVOKE_CREDENTIAL ->
          reply = tenants.revoke(command.getRevokeCredential(), command.getAskedBy());
      case RENEW_CREDENTIAL -> tenants.renew(command.getRenewCredential());
      case FORGET_CREDENTIAL -> tenants.forgetCredential(command.getForgetCredential());
      case REQUIRE_TENANT_KEY -> tenants.requireKey(command.getRequireTenantKey());
      case REMOVE_TENANT -> tenants.remove(command.getRemoveTenant(), context);
      case FORGET_TENANT -> tenants.forget(command.getForgetTenant());
      case CREATE_BUCKET -> reply.setCreated(buckets.create(command.getCreateBucket()));
      case DELETE_BUCKET -> buckets.delete(command.getDeleteBucket());
      case CONFIGURE_BUCKET -> buckets.configure(command.getConfigureBucket());
      case CHANGE_BUCKET_KEYS -> buckets.changeKeys(command.getChangeBucketKeys());
      case PUT_OBJECT -> reply = objects.put(command.getPutObject(), command.getSteadyMillis());
      case DESTAGE -> staging.destage(command.getDestage(), command.getSteadyMillis());
      case DELETE_OBJECT -> reply = objects.delete(command.getDeleteObject(), context);
      case AMEND_VERSION -> objects.amend(command.getAmendVersion(), context);
      case PUT_VOLUME -> volumes.put(command.getPutVolume());
      case TAKE_OVER_VOLUME -> volumes.takeOver(command.getTakeOverVolume());
      case DELETE_VOLUME -> volumes.delete(command.getDeleteVolume());
      case PUT_HOLD -> uploads.hold(command.getPutHold());
      case CREATE_MULTIPART -> created(reply, () -> uploads.create(command.getCreateMultipart()));
      case ABORT_MULTIPART -> uploads.abort(command.getAbortMultipart());
      case EXPIRE -> reply = uploads.expire(command.getExpire(), command.getSteadyMillis());
      case CLOSE_BELOW -> closeBelow(command.getCloseBelow());
      case OPEN_SNAPSHOT -> state.open(command.getOpenSnapshot(), purges);
      case CLOSE_SNAPSHOT -> state.close(command.getCloseSnapshot(), purges);
      case RESTORING -> setRestoring(command.getRestoring());
      case RESTORE -> restore(command.getRestore());
      case JOB -> reply = jobs.run(command.getJob());
      case COMMAND_NOT_SET -> throw new Refusal(Reason.NOT_IMPLEMENTED, "unknown catalog command");
    }
    return reply;
  }

  private static Optional<ByteString> tenantWhoseBytesMayChange(CatalogCommand command) {
    return switch (command.getCommandCase()) {
      case PUT_OBJECT -> Optional.of(command.getPutObject().getName().getTenantId());
      case DELETE_OBJECT -> Optional.of(command.getDeleteObject().getName().getTenantId());
      case PUT_VOLUME -> Optional.of(command.getPutVolume().getName().getTenantId());
      case DELETE_VOLUME -> Optional.of(command.getDeleteVolume().getTenantId());
      case ABORT_MULTIPART -> Optional.of(command.getAbortMultipart().getTenantId());
      case DELETE_BUCKET -> Optional.of(command.getDeleteBucket().getTenantId());
      case CHANGE_BUCKET_KEYS -> Optional.of(command.getChangeBucketKeys().getTenantId());
      default -> Optional.empty();
    };
  }

  private static void created(CatalogReply.Builder reply, Runnable creation) {
    creation.run();
    reply.setCreated(true);
  }

  /**
   * A cycle sends this as it begins to mark. It will collect all earlier deletes, so they reset.
   */
  private void closeBelow(long generation) {
    state.update(it -> it.setGeneration(Math.max(it.getGeneration(), generation)));
    CatalogTables.DELETED.delete(state, ByteString.EMPTY);
  }

  /** A partition is restored at most once, so a late command from that time changes nothing. */
  private void setRestoring(boolean restoring) {
    Partition partition = state.partition();
    if (restoring && !partition.getRestoring() && !partition.getRestored()) {
      state.scan(
          CatalogTables.FIRST_CHECKPOINTED,
          CatalogTables.PAST_CHECKPOINTED,
          (_, _) -> {
            throw new Refusal(Reason.CONFLICT, "only an empty catalog can be restored");
          });
      state.update(it -> it.setRestoring(true));
    } else if (!restoring && partition.getRestoring()) {
      state.update(it -> it.setRestoring(false).setRestored(true));
      purges.rescan();
    }
  }

  private void restore(Records records) {
    if (!state.partition().getRestoring()) {
      throw new Refusal(Reason.CONFLICT, "the catalog is not being restored");
    }
    Refusal.require(
        records.getEntriesList().stream().allMatch(it -> CatalogTables.isCheckpointed(it.getKey())),
        "that is not a checkpoint's record");
    records.getEntriesList().forEach(entry -> state.put(entry.getKey(), entry.getValue()));
  }
}

package dev.hapax.catalog;

import dev.hapax.messaging.state.State;
import dev.hapax.protocol.KeyRefs;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Preconditions;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.bucket.Versioning;
import dev.hapax.protocol.catalog.Bucket;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogReply;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.object.VersionState;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import java.util.List;
import java.util.Optional;

/** The commands on objects and their versions. */
final class ObjectCommands {

  private final State state;
  private final UploadCommands uploads;
  private final Staging staging;

  ObjectCommands(State state, UploadCommands uploads, Staging staging) {
    this.staging = staging;
    this.state = state;
    this.uploads = uploads;
  }

  CatalogReply.Builder put(CatalogCommand.PutObject command, long steadyMillis) {
    ObjectName name = command.getName();
    Recipe recipe = command.getRecipe();
    WriteTarget destination = WriteTarget.of(state, name);
    if (destination.bucket().getMode() != name.getMode()) {
      throw new Refusal(Reason.NO_SUCH_BUCKET, "the bucket was replaced during the upload");
    }
    if (command.hasKeyVersion()
        && command.getKeyVersion()
            < CatalogTables.tenant(state, name.getTenantId()).getKeyVersion()) {
      throw Refusal.outdated("the tenant's key was rotated before the upload");
    }
    KeyRefs.requireCurrent(destination.bucket(), recipe.getKeyId());
    destination.check(command.getConditions());
    long freed =
        command.hasParts() ? uploads.checkParts(name, command.getParts()).getPartBytes() : 0;
    destination.checkQuota(recipe.getSize() - freed);
    requirePagesKept(command);
    staging.requireRoomFor(recipe);
    VersionState versionState = Locks.ofNew(recipe, destination.bucket());
    if (command.hasParts()) {
      uploads.abort(name.toBuilder().setUploadId(command.getParts().getUploadId()).build());
      // The abort counted all parts as deleted, but the listed ones live on in the object.
      CatalogTables.addDeletedBytes(state, -Math.min(freed, recipe.getSize()));
    }
    uploads.releaseHold(name.getTenantId(), command.getHoldId());
    CatalogReply.Builder reply =
        CatalogReply.newBuilder().setCreated(destination.current().isEmpty());
    if (destination.isPart()) {
      uploads.putPart(name, recipe, recipe.getSize() - destination.replacedBytes());
      return reply;
    }
    Recipe locked =
        recipe.toBuilder()
            .setVersionState(versionState.toBuilder().setUploadId(command.getParts().getUploadId()))
            .build();
    Recipe added =
        new VersionHistoryWriter(state, name).add(locked, destination.bucket().getVersioning());
    staging.add(name, added, command.getNode(), steadyMillis);
    return describe(reply, added);
  }

  CatalogReply.Builder delete(CatalogCommand.DeleteObject command, Locks.CommandContext context) {
    ObjectName name = command.getName();
    WriteTarget destination = WriteTarget.of(state, name);
    Refusal.require(!destination.isPart(), "a part goes with its upload");
    destination.checkVersioning(command.getConditions());
    var history = new VersionHistory(state, name);
    Optional<Recipe> target =
        command.hasVersion() ? history.find(command.getVersion()) : destination.current();
    Preconditions.requireAll(command.getConditions(), target);
    if (target.isEmpty() && !command.getMayBeMissing()) {
      throw VersionHistory.missing(command.hasVersion());
    }
    if (command.hasTags()
        && !target
            .map(it -> it.getVersionState().getTags())
            .equals(Optional.of(command.getTags()))) {
      throw new Refusal(Reason.PRECONDITION_FAILED, "the version's tags have changed");
    }
    CatalogReply.Builder reply = CatalogReply.newBuilder();
    Versioning versioning = destination.bucket().getVersioning();
    if (!command.hasVersion() && versioning != Versioning.OFF) {
      Refusal.require(
          command.getMarkerVersion().size() == Limits.ID_BYTES, "a version has 16 bytes");
      Recipe marker =
          Recipe.newBuilder()
              .setVersion(command.getMarkerVersion())
              .setModifiedMillis(context.millis())
              .setVersionState(VersionState.newBuilder().setMarker(true))
              .build();
      return describe(reply, new VersionHistoryWriter(state, name).add(marker, versioning));
    }
    if (target.isEmpty()) {
      return reply;
    }
    history.requirePlace(target.get(), command.getPlace());
    Locks.requireRemovable(target.get().getVersionState(), context);
    new VersionHistoryWriter(state, name).remove(target.get(), versioning);
    return describe(reply, target.get());
  }

  void amend(CatalogCommand.AmendVersion command, Locks.CommandContext context) {
    ObjectName name = command.getName();
    Bucket bucket = CatalogTables.bucket(state, name.getTenantId(), name.getBucket());
    Recipe old =
        new VersionHistory(state, name)
            .find(command.getVersion())
            .orElseThrow(() -> VersionHistory.missing(true));
    if (old.getVersionState().getMarker()) {
      throw new Refusal(Reason.METHOD_NOT_ALLOWED, "that version is a delete marker");
    }
    Recipe.Builder changed = old.toBuilder();
    VersionState.Builder versionState = changed.getVersionStateBuilder();
    switch (command.getChangeCase()) {
      case TAGS -> versionState.setTags(command.getTags());
      case RETENTION -> {
        Locks.requireEnabled(bucket);
        Locks.requireChangeable(versionState.getRetention(), command.getRetention(), context);
        versionState.setRetention(command.getRetention());
      }
      case LEGAL_HOLD -> {
        Locks.requireEnabled(bucket);
        versionState.setLegalHold(command.getLegalHold());
      }
      case RESEALED -> {
        Recipe resealed = command.getResealed();
        KeyRefs.requireCurrent(bucket, resealed.getKeyId());
        if (!resealed.getVersion().equals(old.getVersion())) {
          throw VersionHistory.missing(true);
        }
        // Whoever could put a locked version under a key of its own could destroy it.
        Locks.requireRemovable(old.getVersionState(), context);
        changed
            .setHeader(resealed.getHeader())
            .setCheck(resealed.getCheck())
            .setKeyId(resealed.getKeyId());
      }
      case CHANGE_NOT_SET ->
          throw new Refusal(Reason.NOT_IMPLEMENTED, "unknown change of a version");
    }
    new VersionHistoryWriter(state, name).replace(old, changed.build());
  }

  /** The reply omits the tags, since the catalog stores replies for a while. */
  private static CatalogReply.Builder describe(CatalogReply.Builder reply, Recipe version) {
    return reply
        .setVersion(version.getVersion())
        .setVersionState(version.getVersionState().toBuilder().clearTags());
  }

  /**
   * All that a recipe names must be pinned in this generation, or lie below a root that still
   * exists.
   */
  private void requirePagesKept(CatalogCommand.PutObject command) {
    if (!command.getHoldId().isEmpty()) {
      uploads.requireHold(command.getName().getTenantId(), command.getHoldId());
    }
    if (command.hasGeneration()) {
      uploads.requireOpenGeneration(command.getGeneration());
    }
    if (command.hasSource()) {
      uploads.requireSources(List.of(command.getSource()));
    }
    uploads.requireSources(command.getParentsList());
  }
}

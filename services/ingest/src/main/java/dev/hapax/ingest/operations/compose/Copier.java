package dev.hapax.ingest.operations.compose;

import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.CustomerKeys;
import dev.hapax.cluster.NoteCodec;
import dev.hapax.ingest.operations.download.VersionFinder;
import dev.hapax.ingest.operations.limits.TransferLimits;
import dev.hapax.ingest.operations.upload.UploadDriver;
import dev.hapax.ingest.operations.upload.Uploader;
import dev.hapax.protocol.KeyRefs;
import dev.hapax.protocol.Preconditions;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.BeginUpload;
import dev.hapax.protocol.calls.FinishUpload;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.protocol.recipe.NamedRecipe;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.sealed.HeldKeys;
import java.util.Optional;
import java.util.function.Supplier;

/** Copies an object by encrypting a new header over its pages. No chunk is read or written. */
public record Copier(Cluster cluster, Uploader uploader, TransferLimits limits) {

  /**
   * Copies the named version of the source, or else its current one. The builder may carry new
   * metadata or a client's frame.
   */
  public Uploader.Stored copy(
      Uploader.Request target,
      ObjectName source,
      Optional<VersionId> version,
      Conditions ofSource,
      HeldKeys sourceKeys,
      BeginUpload.Builder begin) {
    return copy(
        target,
        source,
        () -> {
          CatalogResult found =
              new VersionFinder(cluster.catalog()).find(target.caller(), source, version);
          KeyRefs.requireOpens(sourceKeys, found.getBucket(), found.getRecipe());
          Preconditions.requireAll(ofSource, Optional.of(found.getRecipe()));
          return found;
        },
        begin);
  }

  /** Copies what the finder returns, and asks it again if that version goes meanwhile. */
  public Uploader.Stored copy(
      Uploader.Request target,
      ObjectName source,
      Supplier<CatalogResult> finder,
      BeginUpload.Builder begin) {
    target.caller().require(Scope.Action.READ, source);
    var notes = new NoteCodec(cluster.keys(), target.caller().tenantId(), target.customerKey());
    CatalogResult checked = uploader.check(target);
    try (TransferLimits.Permit _ = limits.startUpload();
        UploadDriver composed = uploader.beginCompose(target, checked, begin)) {
      return composed.untilAccepted(() -> {
        CatalogResult found = finder.get();
        Refusal.require(
            found.getBucket().getMode() == checked.getBucket().getMode(),
            "a copy needs two buckets of the same mode; download the object and upload it instead");
        CustomerKeys.requireIff(found.getRecipe().getCustomerKeyed(), target.customerKey());
        NamedRecipe.Builder named =
            NamedRecipe.newBuilder()
                .setName(source.toBuilder().setMode(found.getBucket().getMode()))
                .setRecipe(found.getRecipe());
        Recipe copy = composed.finish(FinishUpload.newBuilder().setSource(named)).getRecipe();
        // The client's frame may have asked for a reseal, and no two versions may share an id.
        Refusal.require(
            !copy.getVersion().equals(found.getRecipe().getVersion()), "a copy is a new version");
        return composed.commitRecipe(
            target,
            notes.carry(found.getRecipe(), copy),
            CatalogCommand.PutObject.newBuilder()
                .setSource(VersionFinder.sourceOf(source, found.getRecipe())));
      });
    }
  }

  /** Puts a version's header under its bucket's current key. Nothing else about it changes. */
  public void reseal(
      Uploader.Request target, VersionId version, HeldKeys keys, BeginUpload.Builder begin) {
    CatalogResult found =
        new VersionFinder(cluster.catalog())
            .find(target.caller(), target.name(), Optional.of(version));
    KeyRefs.requireOpens(keys, found.getBucket(), found.getRecipe());
    ObjectName name = target.name().toBuilder().setMode(found.getBucket().getMode()).build();
    NamedRecipe.Builder source =
        NamedRecipe.newBuilder().setName(name).setRecipe(found.getRecipe());
    try (UploadDriver composed = uploader.beginCompose(target, found, begin)) {
      Recipe resealed = composed.finish(FinishUpload.newBuilder().setSource(source)).getRecipe();
      cluster
          .catalog()
          .run(
              target.caller().route(),
              CatalogCommand.newBuilder()
                  .setAmendVersion(
                      CatalogCommand.AmendVersion.newBuilder()
                          .setName(name)
                          .setVersion(version)
                          .setResealed(resealed.toBuilder().clearRoot())));
    }
  }
}

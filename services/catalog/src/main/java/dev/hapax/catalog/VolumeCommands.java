package dev.hapax.catalog;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VolumeLimits;
import dev.hapax.protocol.catalog.Bucket;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.Usage;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The commands and queries on volumes. Each is a record among the objects, so it is a root like
 * them.
 */
final class VolumeCommands {
  private final State state;
  private final UploadCommands uploads;

  VolumeCommands(State state, UploadCommands uploads) {
    this.state = state;
    this.uploads = uploads;
  }

  static Optional<Recipe> find(StateView state, ObjectName name) {
    Refusal.require(name.getBucket().equals(VolumeLimits.BUCKET), "that is no volume");
    CatalogTables.tenant(state, name.getTenantId());
    return CatalogTables.OBJECTS.find(state, CatalogTables.objectKey(name));
  }

  static Map<String, Recipe> list(StateView state, CatalogQuery.ListObjects query) {
    ByteString all =
        CatalogTables.objectPrefix(
            CatalogTables.tenant(state, query.getTenantId()).getId(), VolumeLimits.BUCKET);
    Map<String, Recipe> volumes = new HashMap<>();
    CatalogTables.OBJECTS.scan(
        state,
        all,
        Bytes.successor(all.concat(query.getAfterBytes())),
        (key, recipe) -> {
          // The copy keeps none of the root's inline blocks in memory.
          ByteString brief = recipe.toBuilder().clearHeader().clearRoot().build().toByteString();
          volumes.put(
              key.substring(all.size()).toStringUtf8(),
              Format.RECIPE.parse(brief, Recipe.parser()));
          return volumes.size() < query.getLimit();
        });
    return volumes;
  }

  void put(CatalogCommand.PutVolume command) {
    ObjectName name = command.getName();
    Optional<Recipe> current = find(state, name);
    if (!command.getBase().isEmpty()) {
      Recipe base = existing(name.toBuilder().setKey(command.getBase()).build());
      VolumeLimits.requireWriter(base, command.getWriter());
      // The base's pages are safe from collection only while that version exists.
      if (!base.getVersion().equals(command.getBaseVersion())) {
        throw Refusal.outdated("the volume has changed meanwhile");
      }
    }
    if (current.isPresent()
        && (!command.getBase().equals(name.getKey())
            || command.getRecipe().getVolume().getHead().getRevision() == 0)) {
      throw new Refusal(Reason.ALREADY_EXISTS, "there is already a volume " + name.getKey());
    }
    Recipe.Builder recipe = command.getRecipe().toBuilder();
    long growth = recipe.getSize() - current.map(Recipe::getSize).orElse(0L);
    // Above its quota a tenant can still trim and overwrite.
    if (growth > 0 || current.isEmpty()) {
      new WriteTarget(state, name, Bucket.getDefaultInstance(), current)
          .checkQuota(recipe.getSize());
    }
    uploads.requireOpenGeneration(command.getGeneration());
    current
        .map(Recipe::getVolume)
        .ifPresent(old ->
            recipe
                .getVolumeBuilder()
                .setWriter(old.getWriter())
                .setCreatedMillis(old.getCreatedMillis()));
    CatalogTables.OBJECTS.put(state, CatalogTables.objectKey(name), recipe.build());
    CatalogTables.addUsage(
        state,
        name.getTenantId(),
        Usage.newBuilder().setLogicalBytes(growth).setObjects(current.isEmpty() ? 1 : 0));
  }

  void takeOver(CatalogCommand.TakeOverVolume command) {
    Recipe.Builder recipe = existing(command.getName()).toBuilder();
    Refusal.forbidUnless(
        !recipe.getVolume().getHead().getReadOnly(), "a snapshot cannot be changed; clone it");
    recipe.getVolumeBuilder().setWriter(command.getWriter());
    CatalogTables.OBJECTS.put(state, CatalogTables.objectKey(command.getName()), recipe.build());
  }

  void delete(ObjectName name) {
    Recipe recipe = existing(name);
    CatalogTables.OBJECTS.delete(state, CatalogTables.objectKey(name));
    CatalogTables.addUsage(
        state,
        name.getTenantId(),
        Usage.newBuilder().setLogicalBytes(-recipe.getSize()).setObjects(-1));
  }

  private Recipe existing(ObjectName name) {
    return find(state, name).orElseThrow(() -> VolumeLimits.missing(name.getKey()));
  }
}

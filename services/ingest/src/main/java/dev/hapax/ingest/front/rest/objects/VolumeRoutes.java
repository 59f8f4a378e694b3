package dev.hapax.ingest.front.rest.objects;

import dev.hapax.api.Param;
import dev.hapax.api.VolumeApi;
import dev.hapax.ingest.front.rest.RestRequest;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.ingest.operations.volume.VolumeStore;
import dev.hapax.protocol.VolumeLimits;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.volume.VolumeState;
import java.time.Instant;
import java.util.List;

/** Lists and deletes volumes, and fences their writers. None of this needs an attested session. */
public record VolumeRoutes(VolumeStore store) implements Router.Routes {
  @Override
  public void addTo(Router router) {
    router.json(VolumeApi.LIST_VOLUMES, this::list);
    router.json(VolumeApi.SHOW_VOLUME, this::show);
    router.empty(VolumeApi.DELETE_VOLUME, this::delete);
    router.empty(VolumeApi.TAKE_OVER_VOLUME, this::takeOver);
  }

  private VolumeApi.VolumePage list(RestRequest<Void> request) {
    int limit = request.limit();
    List<VolumeApi.Volume> volumes =
        store.list(request.caller(), request.keyPart(Param.AFTER), limit).entrySet().stream()
            .map(it -> describe(it.getKey(), it.getValue()))
            .toList();
    return new VolumeApi.VolumePage(
        volumes, volumes.size() == limit ? volumes.getLast().name() : null);
  }

  private VolumeApi.Volume show(RestRequest<Void> request) {
    ObjectName name = nameOf(request, Scope.Action.READ);
    CatalogResult found = store.find(request.caller(), name);
    if (!found.hasRecipe()) {
      throw VolumeLimits.missing(name.getKey());
    }
    return describe(name.getKey(), found.getRecipe());
  }

  private void delete(RestRequest<Void> request) {
    ObjectName name = nameOf(request, Scope.Action.DELETE);
    store.run(request.caller(), CatalogCommand.newBuilder().setDeleteVolume(name));
  }

  private void takeOver(RestRequest<VolumeApi.Writer> request) {
    ObjectName name = nameOf(request, Scope.Action.WRITE);
    CatalogCommand.TakeOverVolume.Builder takeOver =
        CatalogCommand.TakeOverVolume.newBuilder().setName(name).setWriter(request.body().id());
    store.run(request.caller(), CatalogCommand.newBuilder().setTakeOverVolume(takeOver));
  }

  private static ObjectName nameOf(RestRequest<?> request, Scope.Action action) {
    return VolumeStore.nameOf(request.caller(), action, request.get(Param.VOLUME));
  }

  private static VolumeApi.Volume describe(String name, Recipe recipe) {
    VolumeState state = recipe.getVolume();
    return new VolumeApi.Volume(
        name,
        state.getHead().getCapacity(),
        recipe.getSize(),
        state.getHead().getReadOnly(),
        Instant.ofEpochMilli(state.getCreatedMillis()),
        Instant.ofEpochMilli(recipe.getModifiedMillis()),
        state.getKeyId(),
        BucketRoutes.unlessEmpty(state.getKeySalt()));
  }
}

package dev.hapax.ingest.front.rest.objects;

import com.google.protobuf.ByteString;
import dev.hapax.http.Exchange;
import dev.hapax.ingest.front.rest.RouteParameters;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.objects.Names;
import dev.hapax.ingest.operations.volume.VolumeStore;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VolumeLimits;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.volume.VolumeState;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What needs no attested session: listing and deleting volumes, and fencing their writers. */
public final class VolumeRoutes implements Router.Routes {
  record Summary(
      String name,
      long size,
      long written,
      boolean snapshot,
      String created,
      String modified,
      String keyId,
      @Nullable String keySalt) {}

  record VolumePage(List<Summary> volumes, @Nullable String next) {}

  private final VolumeStore store;

  public VolumeRoutes(VolumeStore store) {
    this.store = store;
  }

  @Override
  public void addTo(Router router) {
    router.forTenant("GET /v1/volumes?after&limit", this::list);
    router.forTenant("GET /v1/volumes/{volume}", this::show);
    router.forTenant("DELETE /v1/volumes/{volume}", this::delete);
    router.forTenant("PUT /v1/volumes/{volume}/writer", this::takeOver);
  }

  private void list(Exchange exchange, Caller caller) {
    int limit = RouteParameters.limit(exchange);
    List<Summary> volumes =
        store
            .list(caller, Names.keySized(exchange.parameter("after").orElse(""), "after"), limit)
            .entrySet()
            .stream()
            .map(it -> summaryOf(it.getKey(), it.getValue()))
            .toList();
    exchange.sendJson(
        200, new VolumePage(volumes, volumes.size() == limit ? volumes.getLast().name() : null));
  }

  private void show(Exchange exchange, Caller caller) {
    ObjectName name = VolumeStore.nameOf(caller, Scope.Action.READ, exchange.variable("volume"));
    CatalogResult found = store.find(caller, name);
    if (!found.hasRecipe()) {
      throw VolumeLimits.missing(name.getKey());
    }
    exchange.sendJson(200, summaryOf(name.getKey(), found.getRecipe()));
  }

  private void delete(Exchange exchange, Caller caller) {
    store.run(
        caller,
        CatalogCommand.newBuilder()
            .setDeleteVolume(
                VolumeStore.nameOf(caller, Scope.Action.DELETE, exchange.variable("volume"))));
    exchange.send(204);
  }

  private void takeOver(Exchange exchange, Caller caller) {
    ObjectName name = VolumeStore.nameOf(caller, Scope.Action.WRITE, exchange.variable("volume"));
    ByteString writer =
        exchange
            .json()
            .withOnly("id")
            .hex("id", Limits.ID_BYTES)
            .orElseThrow(() -> Refusal.invalid("id is missing"));
    store.run(
        caller,
        CatalogCommand.newBuilder()
            .setTakeOverVolume(
                CatalogCommand.TakeOverVolume.newBuilder().setName(name).setWriter(writer)));
    exchange.send(204);
  }

  private static Summary summaryOf(String name, Recipe recipe) {
    VolumeState state = recipe.getVolume();
    return new Summary(
        name,
        state.getHead().getCapacity(),
        recipe.getSize(),
        state.getHead().getReadOnly(),
        Instant.ofEpochMilli(state.getCreatedMillis()).toString(),
        Instant.ofEpochMilli(recipe.getModifiedMillis()).toString(),
        Bytes.hex(state.getKeyId()),
        state.getKeySalt().isEmpty() ? null : Bytes.hex(state.getKeySalt()));
  }
}

package dev.hapax.ingest.operations.compose;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import dev.hapax.cluster.CatalogClient;
import dev.hapax.cluster.Cluster;
import dev.hapax.ingest.operations.upload.Uploader;
import dev.hapax.protocol.Call;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.calls.AddParts;
import dev.hapax.protocol.calls.BeginCompose;
import dev.hapax.protocol.calls.Begun;
import dev.hapax.protocol.calls.FinishCompose;
import dev.hapax.protocol.calls.Finished;
import dev.hapax.protocol.calls.NamedRecipe;
import dev.hapax.protocol.calls.PageToStore;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import java.util.List;

/** One copy or completion, from its opening in the enclave to its commit. */
final class Composing implements AutoCloseable {
  private final Cluster cluster;
  private final CatalogClient catalog;
  private final Uploader.Request target;
  private final ObjectName name;
  private final Begun begun;

  /** The request brings the metadata or the client's frame. */
  Composing(
      Cluster cluster,
      Uploader.Request target,
      CatalogResult checked,
      BeginCompose.Builder request) {
    this.cluster = cluster;
    catalog = cluster.catalog();
    this.target = target;
    name = target.name().toBuilder().setMode(checked.getBucket().getMode()).build();
    begun =
        call(
            Calls.BEGIN_COMPOSE,
            request
                .setName(name)
                .setCustomerKey(target.customerKey())
                .setKeyVersion(checked.getTenant().getKeyVersion())
                .build());
  }

  ByteString zoneId() {
    return begun.getZoneId();
  }

  List<PageToStore> add(List<NamedRecipe> parts) {
    return call(
            Calls.ADD_PARTS,
            AddParts.newBuilder().setComposition(begun.getUpload()).addAllParts(parts).build())
        .getPagesList();
  }

  Finished finish(FinishCompose.Builder request) {
    return call(
        Calls.FINISH_COMPOSE,
        request
            .setComposition(begun.getUpload())
            .setModifiedMillis(catalog.clock().latestMillis())
            .build());
  }

  Uploader.Stored commit(Recipe recipe, CatalogCommand.PutObject.Builder put) {
    put.setName(name)
        .setConditions(target.caller().forWriteTo(name, target.conditions()))
        .setRecipe(target.finish(recipe));
    return new Uploader.Stored(
        put.getRecipe(),
        catalog.run(target.caller().route(), CatalogCommand.newBuilder().setPutObject(put)));
  }

  private <A extends MessageLite, R extends MessageLite> R call(Call<A, R> call, A argument) {
    return cluster.keys().callAsTenant(target.caller().tenantId(), call, argument);
  }

  @Override
  public void close() {
    cluster.enclave().close(Calls.CLOSE_COMPOSE, begun.getUpload());
  }
}

package dev.hapax.ingest.operations.download;

import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.CustomerKeys;
import dev.hapax.cluster.damage.DamageReports;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.limits.TransferLimits;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.OpenObject;
import dev.hapax.protocol.calls.OpenObjectResult;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.protocol.recipe.NamedRecipe;
import dev.hapax.protocol.recipe.ObjectName;
import io.micrometer.core.instrument.Counter;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Takes steps 1 and 2 of a read: finds the object, and has the enclave decrypt its recipe. */
public final class Downloader {
  private final Cluster cluster;
  private final SegmentFetcher segments;
  private final TransferLimits limits;
  private final Counter sent;

  public Downloader(Cluster cluster, SegmentFetcher segments, TransferLimits limits) {
    this.cluster = cluster;
    this.segments = segments;
    this.limits = limits;
    sent = cluster.metrics().counter("hapax.download.bytes");
  }

  /** Step 1: finds the named version, or else the current one. */
  public CatalogResult find(Caller caller, ObjectName name, Optional<VersionId> version) {
    return new VersionFinder(cluster.catalog()).find(caller, name, version);
  }

  /** Runs {@link #find} for each of the items. */
  public <T> FindsAhead findAll(List<T> items, Function<T, CatalogResult> find) {
    return new FindsAhead(
        items.stream().<Supplier<CatalogResult>>map(it -> () -> find.apply(it)).toList(), limits);
  }

  /** Step 2: opens a version that {@link #find} has returned. */
  public Download open(
      Caller caller, ObjectName name, CatalogResult found, OpenObject.Builder open) {
    caller.require(Scope.Action.READ, name);
    CustomerKeys.requireIff(found.getRecipe().getCustomerKeyed(), open.getCustomerKey());
    OpenObject request =
        open.setName(name.toBuilder().setMode(found.getBucket().getMode()))
            .setRecipe(found.getRecipe().toBuilder().clearPartTable())
            .build();
    NamedRecipe version =
        NamedRecipe.newBuilder().setName(request.getName()).setRecipe(found.getRecipe()).build();
    TransferLimits.Permit permit = limits.startDownload();
    try {
      OpenObjectResult opened =
          cluster.keys().callAsTenant(caller.tenantId(), Calls.OPEN_OBJECT, request);
      return new Download(cluster, segments, limits, sent, version, opened, permit);
    } catch (RuntimeException e) {
      permit.close();
      if (e instanceof Refusal refusal && refusal.reason() == Reason.DAMAGED) {
        new DamageReports(cluster).recipeDoesNotOpen(version);
      }
      throw e;
    }
  }
}

package dev.hapax.ingest.front.rest.objects;

import dev.hapax.api.ObjectApi;
import dev.hapax.ingest.front.common.Admission;
import dev.hapax.ingest.front.rest.RestRequest;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.download.Download;
import dev.hapax.ingest.operations.download.Downloader;
import dev.hapax.ingest.operations.download.FindsAhead;
import dev.hapax.ingest.operations.objects.Names;
import dev.hapax.ingest.operations.objects.ShownVersions;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VersionIds;
import dev.hapax.protocol.calls.OpenObject;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.ObjectName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Describes many objects at once, so that a comparison needs no request for each. */
public record DescriptionRoutes(Downloader downloader, Admission admission)
    implements Router.Routes {
  /** An invalid read is of an object under a customer's key. */
  private static final Set<Reason> UNREADABLE =
      Set.of(Reason.NO_SUCH_OBJECT, Reason.DAMAGED, Reason.INVALID);

  private static final int MAX_BODY_BYTES = 8 * Limits.MAX_BATCH * Limits.MAX_KEY_BYTES;

  @Override
  public void addTo(Router router) {
    router.json(ObjectApi.DESCRIBE_OBJECTS, this::describeAll);
  }

  private ObjectApi.Descriptions describeAll(RestRequest<ObjectApi.Keys> request) {
    Caller caller = request.caller();
    String bucket = request.bucket();
    caller.requireIn(Scope.Action.READ, bucket);
    List<String> keys = request.body(MAX_BODY_BYTES).keys();
    Refusal.require(
        keys.size() <= Limits.MAX_BATCH, "a request names at most " + Limits.MAX_BATCH + " keys");
    List<ObjectName> names = keys.stream().map(it -> Names.object(caller, bucket, it)).toList();
    names.forEach(it -> caller.require(Scope.Action.READ, it));
    request.exchange().note("keys", String.join("\n", keys));
    List<ObjectApi.Description> found = new ArrayList<>();
    try (FindsAhead finds =
        downloader.findAll(names, it -> downloader.find(caller, it, Optional.empty()))) {
      for (int i = 0; i < names.size(); i++) {
        if (i > 0) {
          admission.admitNext(caller);
        }
        describe(caller, names.get(i), finds).ifPresent(found::add);
      }
    }
    return new ObjectApi.Descriptions(found);
  }

  private Optional<ObjectApi.Description> describe(
      Caller caller, ObjectName name, FindsAhead finds) {
    try {
      CatalogResult found = finds.next();
      try (Download object = downloader.open(caller, name, found, OpenObject.newBuilder())) {
        return Optional.of(
            new ObjectApi.Description(
                ObjectRoutes.describe(name.getKey(), object.recipe()),
                ShownVersions.ofRead(found).map(VersionIds::text).orElse(null),
                object.metadata().getContentType(),
                object.metadata().getUserMap()));
      }
    } catch (Refusal refusal) {
      if (UNREADABLE.contains(refusal.reason())) {
        return Optional.empty();
      }
      throw refusal;
    }
  }
}

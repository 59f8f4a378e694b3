package dev.hapax.ingest.front.rest.objects;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.http.ByteRange;
import dev.hapax.http.Exchange;
import dev.hapax.ingest.front.rest.RouteParameters;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.compose.Copier;
import dev.hapax.ingest.operations.download.Download;
import dev.hapax.ingest.operations.download.Downloader;
import dev.hapax.ingest.operations.objects.Deleter;
import dev.hapax.ingest.operations.objects.ShownVersions;
import dev.hapax.ingest.operations.upload.Uploader;
import dev.hapax.messaging.CommandSender;
import dev.hapax.protocol.ETags;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.BeginUpload;
import dev.hapax.protocol.calls.OpenObject;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogReply;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.sealed.HeldKeys;
import java.net.URLEncoder;
import java.util.Optional;

/** Writing, copying, reading and deleting one object. */
public final class ObjectRoutes implements Router.Routes {
  private static final String PATH = "/v1/buckets/{bucket}/objects/{key}";

  private final Uploader uploader;
  private final Copier copier;
  private final Downloader downloader;
  private final Deleter deleter;

  public ObjectRoutes(Uploader uploader, Copier copier, Downloader downloader, Deleter deleter) {
    this.copier = copier;
    this.uploader = uploader;
    this.downloader = downloader;
    this.deleter = deleter;
  }

  @Override
  public void addTo(Router router) {
    router.forTenant("PUT " + PATH, this::put);
    router.forTenant("GET " + PATH + "?version", this::get);
    router.forTenant("DELETE " + PATH + "?version&bypassGovernance", this::delete);
    router.forTenantsForm("POST /v1/buckets/{bucket}/downloads/{key}?version", this::download);
  }

  private void put(Exchange exchange, Caller caller) {
    ObjectName name = RouteParameters.object(exchange, caller);
    UploadHeaders.requirePlainBody(exchange);
    var request =
        new Uploader.Request(
            caller, name, Validators.conditions(exchange, caller), exchange.contentLength());
    if (exchange.header(UploadHeaders.COPY_SOURCE).isPresent()) {
      ObjectSummary.send(exchange, name.getKey(), copy(exchange, request));
      return;
    }
    UploadHeaders.requireNoCopy(exchange);
    ObjectSummary.send(
        exchange,
        name.getKey(),
        uploader.put(request, MetadataHeaders.read(exchange), exchange.body()));
  }

  private Uploader.Stored copy(Exchange exchange, Uploader.Request target) {
    Refusal.require(
        target.size().orElse(0) == 0 && exchange.shortBody().length == 0, "a copy has no body");
    BeginUpload.Builder begin = BeginUpload.newBuilder();
    UploadHeaders.copyMetadata(exchange).ifPresent(begin::setMetadata);
    return copier.copy(
        target,
        UploadHeaders.copySource(exchange, target.caller()),
        UploadHeaders.copySourceVersion(exchange),
        Validators.ofCopySource(exchange),
        HeldKeys.getDefaultInstance(),
        begin);
  }

  /** A script would have to hold the whole object in memory. A form's answer goes to disk. */
  private void download(Exchange exchange, Caller caller) {
    String key = exchange.variable("key");
    String name = key.substring(key.lastIndexOf('/') + 1);
    exchange.setHeader(
        "Content-Disposition",
        "attachment; filename*=UTF-8''"
            + URLEncoder.encode(name, UTF_8).replace("+", "%20").replace("*", "%2A"));
    exchange.setHeader("Cache-Control", "no-store");
    get(exchange, caller);
  }

  private void get(Exchange exchange, Caller caller) {
    ObjectName name = RouteParameters.object(exchange, caller);
    CatalogResult found =
        downloader.find(caller, name, RouteParameters.version(exchange, "version"));
    try (Download object = downloader.open(caller, name, found, OpenObject.newBuilder())) {
      Recipe recipe = object.recipe();
      ShownVersions.ofRead(found).ifPresent(it -> RouteParameters.sendVersion(exchange, it));
      exchange.setHeader("ETag", ETags.of(recipe.getVersion()));
      exchange.setHeader("Last-Modified", Validators.lastModified(recipe));
      if (Validators.isNotModified(exchange, caller, recipe)) {
        exchange.send(304);
        return;
      }
      Optional<ByteRange> range = range(exchange, recipe);
      ByteRange part = range.orElse(new ByteRange(0, recipe.getSize()));
      int status = range.isPresent() ? 206 : 200;
      MetadataHeaders.write(exchange, object.metadata());
      exchange.setHeader("Accept-Ranges", "bytes");
      exchange.setHeader("Content-Length", part.length());
      if (exchange.method().equals("HEAD") || part.length() == 0) {
        exchange.send(status);
      } else {
        // The headers go with the first bytes, so damage there still gets a proper error.
        object.read(part.start(), part.length(), bytes -> exchange.stream(status, bytes));
      }
    }
  }

  private static Optional<ByteRange> range(Exchange exchange, Recipe recipe) {
    long size = recipe.getSize();
    Optional<ByteRange> range =
        exchange
            .header("Range")
            .filter(_ -> Validators.rangeApplies(exchange, recipe))
            .flatMap(header -> ByteRange.parse(header, size));
    if (range.isPresent()) {
      exchange.setHeader("Content-Range", range.get().within(size));
      if (range.get().length() == 0) {
        throw new Refusal(
            Reason.RANGE_NOT_SATISFIABLE, "the range lies outside the object's " + size + " bytes");
      }
    }
    return range;
  }

  private void delete(Exchange exchange, Caller caller) {
    CatalogCommand.DeleteObject.Builder delete =
        CatalogCommand.DeleteObject.newBuilder()
            .setName(RouteParameters.object(exchange, caller))
            .setConditions(Validators.conditions(exchange, caller));
    RouteParameters.version(exchange, "version").ifPresent(delete::setVersion);
    CatalogReply deleted =
        CommandSender.reply(
            deleter.start(caller, delete, RouteParameters.bypassesGovernance(exchange)));
    ShownVersions.ofChange(deleted.getVersion(), deleted.getVersionState())
        .ifPresent(it -> RouteParameters.sendVersion(exchange, it));
    if (deleted.getVersionState().getMarker()) {
      exchange.setHeader("X-Hapax-Delete-Marker", true);
    }
    exchange.send(204);
  }
}

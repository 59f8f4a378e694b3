package dev.hapax.ingest.objects;

import dev.hapax.ingest.auth.Caller;
import dev.hapax.ingest.cluster.CatalogClient;
import dev.hapax.ingest.download.Download;
import dev.hapax.ingest.download.Downloader;
import dev.hapax.ingest.http.Exchange;
import dev.hapax.ingest.http.Router;
import dev.hapax.ingest.upload.Uploader;
import dev.hapax.protocol.ETags;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import java.util.List;
import java.util.Optional;

/** Writing, reading and deleting one object. */
public final class ObjectRoutes implements Router.Routes {
  private static final String PATH = "/v1/buckets/{bucket}/objects/{key}";

  /** Ignoring one of these would store something else than the client means, or skip its check. */
  private static final List<String> UNSUPPORTED =
      List.of("Content-Range", "Content-MD5", "Content-Digest", "Repr-Digest", "Content-Encoding");

  private final Uploader uploader;
  private final Downloader downloader;
  private final CatalogClient catalog;

  public ObjectRoutes(Uploader uploader, Downloader downloader, CatalogClient catalog) {
    this.uploader = uploader;
    this.downloader = downloader;
    this.catalog = catalog;
  }

  @Override
  public void addTo(Router router) {
    router.forTenant("PUT " + PATH, this::put);
    router.forTenant("GET " + PATH, this::get);
    router.forTenant("DELETE " + PATH, this::delete);
  }

  private void put(Exchange exchange, Caller caller) {
    ObjectName name = Names.object(exchange, caller);
    for (String header : UNSUPPORTED) {
      if (exchange.header(header).filter(value -> !value.equals("identity")).isPresent()) {
        throw new Refusal(Reason.NOT_IMPLEMENTED, "an upload with " + header + " is not supported");
      }
    }
    if (exchange
        .header("Transfer-Encoding")
        .filter(it -> !it.equalsIgnoreCase("chunked"))
        .isPresent()) {
      throw new Refusal(Reason.NOT_IMPLEMENTED, "the only transfer encoding supported is chunked");
    }
    var request =
        new Uploader.Request(
            caller, name, Validators.conditions(exchange), exchange.contentLength());

    Uploader.Stored stored = uploader.put(request, MetadataHeaders.read(exchange), exchange.body());
    Recipe recipe = stored.recipe();
    exchange.setHeader("ETag", ETags.of(recipe.getVersion()));
    exchange.sendJson(
        stored.created() ? 201 : 200,
        new ObjectSummary(
            name.getKey(), recipe.getSize(), recipe.getVersion(), recipe.getModifiedMillis()));
  }

  private void get(Exchange exchange, Caller caller) {
    try (Download object = downloader.open(caller, Names.object(exchange, caller))) {
      Recipe recipe = object.recipe();
      exchange.setHeader("ETag", ETags.of(recipe.getVersion()));
      exchange.setHeader("Last-Modified", Validators.lastModified(recipe));
      if (Validators.isNotModified(exchange, recipe)) {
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
      long start = range.get().start();
      if (range.get().length() == 0) {
        exchange.setHeader("Content-Range", "bytes */" + size);
        throw new Refusal(
            Reason.RANGE_NOT_SATISFIABLE, "the range lies outside the object's " + size + " bytes");
      }
      exchange.setHeader(
          "Content-Range",
          "bytes " + start + "-" + (start + range.get().length() - 1) + "/" + size);
    }
    return range;
  }

  private void delete(Exchange exchange, Caller caller) {
    CatalogCommand.DeleteObject.Builder delete =
        CatalogCommand.DeleteObject.newBuilder()
            .setName(Names.object(exchange, caller))
            .setConditions(Validators.conditions(exchange));
    catalog.run(caller.route(), CatalogCommand.newBuilder().setDeleteObject(delete));
    exchange.send(204);
  }
}

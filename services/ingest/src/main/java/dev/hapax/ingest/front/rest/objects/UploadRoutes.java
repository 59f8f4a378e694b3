package dev.hapax.ingest.front.rest.objects;

import com.google.protobuf.ByteString;
import dev.hapax.http.Exchange;
import dev.hapax.http.JsonObject;
import dev.hapax.ingest.front.rest.RouteParameters;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.compose.Multiparts;
import dev.hapax.ingest.operations.objects.Buckets;
import dev.hapax.ingest.operations.objects.Names;
import dev.hapax.ingest.operations.upload.Uploader;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.ETags;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.BeginUpload;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Multipart;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.PartVersion;
import dev.hapax.protocol.recipe.Recipe;
import java.time.Instant;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The routes of multipart uploads. */
public final class UploadRoutes implements Router.Routes {
  private static final String PATH = "/v1/buckets/{bucket}/uploads";

  /** For 10,000 parts, however the list is indented. */
  private static final int MAX_COMPLETE_BYTES = 2 << 20;

  record UploadSummary(String id, String key, long size, String created, String modified) {
    UploadSummary(Multipart upload) {
      this(
          Bytes.hex(upload.getId()),
          upload.getKey(),
          upload.getPartBytes(),
          Instant.ofEpochMilli(upload.getCreatedMillis()).toString(),
          Instant.ofEpochMilli(upload.getTouchedMillis()).toString());
    }
  }

  record PartSummary(int number, long size, String etag, String modified) {
    PartSummary(int number, Recipe recipe) {
      this(
          number,
          recipe.getSize(),
          ETags.of(recipe.getVersion()),
          Instant.ofEpochMilli(recipe.getModifiedMillis()).toString());
    }
  }

  record UploadPage(List<UploadSummary> uploads, @Nullable String next) {}

  record PartPage(String id, String key, List<PartSummary> parts, @Nullable Integer next) {}

  private final Multiparts multiparts;
  private final Uploader uploader;
  private final Buckets buckets;

  public UploadRoutes(Multiparts multiparts, Uploader uploader, Buckets buckets) {
    this.multiparts = multiparts;
    this.uploader = uploader;
    this.buckets = buckets;
  }

  @Override
  public void addTo(Router router) {
    router.forTenant("POST " + PATH, this::create);
    router.forTenant("GET " + PATH + "?prefix&after&limit", this::list);
    router.forTenant("GET " + PATH + "/{upload}?after&limit", this::parts);
    router.forTenant("DELETE " + PATH + "/{upload}", this::abort);
    router.forTenant("PUT " + PATH + "/{upload}/parts/{number}", this::putPart);
    router.forTenant("POST " + PATH + "/{upload}/complete", this::complete);
  }

  private void create(Exchange exchange, Caller caller) {
    JsonObject json = exchange.json().withOnly("key", "contentType", "metadata");
    String key = json.text("key").orElseThrow(() -> Refusal.invalid("the body needs a key"));
    ObjectName object = Names.object(caller, RouteParameters.bucket(exchange), key);
    exchange.sendJson(
        201, new UploadSummary(multiparts.create(caller, object, MetadataHeaders.read(json))));
  }

  private void list(Exchange exchange, Caller caller) {
    CatalogQuery.ListUploads.Builder query =
        CatalogQuery.ListUploads.newBuilder()
            .setBucket(RouteParameters.bucket(exchange))
            .setPrefix(RouteParameters.keyPart(exchange, "prefix"))
            .setAfter(
                exchange.parameter("after").map(RouteParameters::uploadId).orElse(ByteString.EMPTY))
            .setLimit(RouteParameters.limit(exchange));
    CatalogResult page = buckets.uploads(caller, query);
    List<UploadSummary> uploads = page.getUploadsList().stream().map(UploadSummary::new).toList();
    exchange.sendJson(200, new UploadPage(uploads, page.getMore() ? uploads.getLast().id() : null));
  }

  private void parts(Exchange exchange, Caller caller) {
    Multiparts.Handle upload = handle(exchange, caller);
    int after =
        exchange
            .parameter("after")
            .filter(it -> !it.equals("0"))
            .map(RouteParameters::partNumber)
            .orElse(0);
    CatalogResult page = multiparts.parts(upload, after + 1, RouteParameters.limit(exchange));
    List<PartSummary> parts =
        new TreeMap<>(page.getPartsMap())
            .entrySet().stream().map(it -> new PartSummary(it.getKey(), it.getValue())).toList();
    exchange.sendJson(
        200,
        new PartPage(
            Bytes.hex(upload.id()),
            page.getUploads(0).getKey(),
            parts,
            page.getMore() ? parts.getLast().number() : null));
  }

  private void abort(Exchange exchange, Caller caller) {
    multiparts.abort(handle(exchange, caller));
    exchange.send(204);
  }

  private void putPart(Exchange exchange, Caller caller) {
    int number = RouteParameters.partNumber(exchange.variable("number"));
    UploadHeaders.requirePlainBody(exchange);
    UploadHeaders.requireNoCopy(exchange);
    MetadataHeaders.requireNone(
        exchange, "metadata goes with the start of the upload, not with a part");
    var request =
        new Uploader.Request(
            caller,
            handle(exchange, caller).part(number),
            Validators.conditions(exchange, caller),
            exchange.contentLength());
    Uploader.Stored stored = uploader.put(request, Metadata.getDefaultInstance(), exchange.body());
    exchange.setHeader("ETag", ETags.of(stored.recipe().getVersion()));
    exchange.sendJson(stored.created() ? 201 : 200, new PartSummary(number, stored.recipe()));
  }

  private void complete(Exchange exchange, Caller caller) {
    Multiparts.Handle upload = handle(exchange, caller);
    MetadataHeaders.requireNone(
        exchange, "metadata goes with the start of the upload, not with its completion");
    List<PartVersion> parts =
        exchange.json(MAX_COMPLETE_BYTES).withOnly("parts").objects("parts").stream()
            .map(UploadRoutes::part)
            .toList();
    Multiparts.Completed done =
        multiparts.complete(
            upload, parts, Validators.conditions(exchange, caller), BeginUpload.newBuilder());
    ObjectSummary.send(exchange, done.key(), done.stored());
  }

  /** It takes a part as the listing gives it, too. */
  private static PartVersion part(JsonObject json) {
    json.withOnly("number", "etag", "size", "modified");
    Supplier<Refusal> incomplete = () -> Refusal.invalid("each part needs a number and an etag");
    return PartVersion.newBuilder()
        .setNumber(
            Math.toIntExact(json.number("number", 1, Limits.MAX_PARTS).orElseThrow(incomplete)))
        .setVersion(ETags.version(json.text("etag").orElseThrow(incomplete)))
        .build();
  }

  private static Multiparts.Handle handle(Exchange exchange, Caller caller) {
    return new Multiparts.Handle(
        caller,
        RouteParameters.bucket(exchange),
        RouteParameters.uploadId(exchange.variable("upload")));
  }
}

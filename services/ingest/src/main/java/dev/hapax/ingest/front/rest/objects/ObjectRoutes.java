package dev.hapax.ingest.front.rest.objects;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.hapax.api.ObjectApi;
import dev.hapax.api.ObjectMetadata;
import dev.hapax.api.Param;
import dev.hapax.http.ByteRange;
import dev.hapax.http.Exchange;
import dev.hapax.http.HttpDates;
import dev.hapax.http.WireText;
import dev.hapax.ingest.front.rest.RestRequest;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.compose.Copier;
import dev.hapax.ingest.operations.download.Download;
import dev.hapax.ingest.operations.download.Downloader;
import dev.hapax.ingest.operations.objects.Buckets;
import dev.hapax.ingest.operations.objects.Deleter;
import dev.hapax.ingest.operations.objects.ShownVersions;
import dev.hapax.ingest.operations.upload.Uploader;
import dev.hapax.messaging.CommandSender;
import dev.hapax.protocol.ETags;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VersionIds;
import dev.hapax.protocol.calls.BeginUpload;
import dev.hapax.protocol.calls.OpenObject;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogReply;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Listing;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.sealed.HeldKeys;
import java.io.InputStream;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.Optional;

/** Lists, writes, copies, reads and deletes objects. */
public record ObjectRoutes(
    Buckets buckets, Uploader uploader, Copier copier, Downloader downloader, Deleter deleter)
    implements Router.Routes {
  @Override
  public void addTo(Router router) {
    router.json(ObjectApi.LIST_OBJECTS, this::list);
    router.json(ObjectApi.PUT_OBJECT, this::put);
    router.raw(ObjectApi.GET_OBJECT, this::get);
    router.empty(ObjectApi.DELETE_OBJECT, this::delete);
    router.raw(ObjectApi.DOWNLOAD_OBJECT, this::download);
  }

  private ObjectApi.ObjectPage list(RestRequest<Void> request) {
    Listing page = buckets.objects(request.caller(), request.keyRange());
    return new ObjectApi.ObjectPage(
        page.getObjectsList().stream()
            .map(it -> describe(it.getKey(), it.getSize(), it.getVersion(), it.getModifiedMillis()))
            .toList(),
        page.getPrefixesList(),
        page.hasNext() ? page.getNext() : null);
  }

  private ObjectApi.StoredObject put(RestRequest<InputStream> request) {
    Exchange exchange = request.exchange();
    ObjectName name = request.object();
    UploadHeaders.requirePlainBody(exchange);
    var target =
        new Uploader.Request(
            request.caller(), name, ConditionHeaders.read(request), exchange.contentLength());
    if (request.find(Param.COPY_SOURCE).isPresent()) {
      return answerWrite(request, name.getKey(), copy(request, target));
    }
    UploadHeaders.requireNoCopy(request);
    Uploader.Stored stored = uploader.put(target, UploadHeaders.metadata(request), exchange.body());
    return answerWrite(request, name.getKey(), stored);
  }

  private Uploader.Stored copy(RestRequest<?> request, Uploader.Request target) {
    Refusal.require(
        target.size().orElse(0) == 0 && request.exchange().shortBody().length == 0,
        "a copy has no body");
    BeginUpload.Builder begin = BeginUpload.newBuilder();
    UploadHeaders.copyMetadata(request).ifPresent(begin::setMetadata);
    return copier.copy(
        target,
        UploadHeaders.copySource(request),
        request.version(Param.COPY_SOURCE_VERSION),
        ConditionHeaders.ofCopySource(request),
        HeldKeys.getDefaultInstance(),
        begin);
  }

  /** A browser writes a form's answer to disk, while a script would have to hold it in memory. */
  private void download(RestRequest<Void> request) {
    String key = request.get(Param.KEY);
    String name = URLEncoder.encode(key.substring(key.lastIndexOf('/') + 1), UTF_8);
    String disposition =
        "attachment; filename*=UTF-8''" + name.replace("+", "%20").replace("*", "%2A");
    request.exchange().setHeader("Content-Disposition", disposition);
    request.exchange().setHeader("Cache-Control", "no-store");
    get(request);
  }

  private void get(RestRequest<Void> request) {
    Exchange exchange = request.exchange();
    Caller caller = request.caller();
    ObjectName name = request.object();
    CatalogResult found = downloader.find(caller, name, request.version(Param.VERSION));
    try (Download object = downloader.open(caller, name, found, OpenObject.newBuilder())) {
      Recipe recipe = object.recipe();
      setVersion(request, ShownVersions.ofRead(found));
      request.setHeader(Param.ETAG, ETags.of(recipe.getVersion()));
      request.setHeader(Param.LAST_MODIFIED, HttpDates.format(recipe.getModifiedMillis()));
      if (ConditionHeaders.isNotModified(request, recipe)) {
        exchange.send(304);
        return;
      }
      Optional<ByteRange> range = range(request, recipe);
      ByteRange part = range.orElse(new ByteRange(0, recipe.getSize()));
      int status = range.isPresent() ? 206 : 200;
      exchange.setHeader("Content-Type", "application/octet-stream");
      ObjectMetadata.toHeaders(object.metadata())
          .forEach((header, value) -> exchange.setHeader(header, WireText.encode(value)));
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

  private static Optional<ByteRange> range(RestRequest<?> request, Recipe recipe) {
    long size = recipe.getSize();
    // If-Range takes no date: two versions may share a second, and must not be spliced.
    boolean applies =
        request.find(Param.IF_RANGE).map(ETags.of(recipe.getVersion())::equals).orElse(true);
    Optional<ByteRange> range =
        request.find(Param.RANGE).filter(_ -> applies).flatMap(it -> ByteRange.parse(it, size));
    if (range.isPresent()) {
      request.exchange().setHeader("Content-Range", range.get().within(size));
      if (range.get().length() == 0) {
        throw new Refusal(
            Reason.RANGE_NOT_SATISFIABLE, "the range lies outside the object's " + size + " bytes");
      }
    }
    return range;
  }

  private void delete(RestRequest<Void> request) {
    CatalogCommand.DeleteObject.Builder delete =
        CatalogCommand.DeleteObject.newBuilder()
            .setName(request.object())
            .setConditions(ConditionHeaders.read(request));
    request.version(Param.VERSION).ifPresent(delete::setVersion);
    CatalogReply deleted =
        CommandSender.reply(deleter.start(request.caller(), delete, request.bypassesGovernance()));
    setVersion(request, ShownVersions.ofChange(deleted.getVersion(), deleted.getVersionState()));
    if (deleted.getVersionState().getMarker()) {
      request.setHeader(Param.DELETE_MARKER, true);
    }
  }

  /** Sets the status and headers for an object that has been stored, and returns the body. */
  static ObjectApi.StoredObject answerWrite(
      RestRequest<?> request, String key, Uploader.Stored stored) {
    Recipe recipe = stored.recipe();
    request.setStatus(stored.created() ? 201 : 200);
    request.setHeader(Param.ETAG, ETags.of(recipe.getVersion()));
    setVersion(request, ShownVersions.ofWrite(recipe));
    return describe(key, recipe);
  }

  static ObjectApi.StoredObject describe(String key, Recipe recipe) {
    return describe(key, recipe.getSize(), recipe.getVersion(), recipe.getModifiedMillis());
  }

  private static void setVersion(RestRequest<?> request, Optional<VersionId> version) {
    version.ifPresent(it -> request.setHeader(Param.VERSION_ID, VersionIds.text(it)));
  }

  private static ObjectApi.StoredObject describe(
      String key, long size, ByteString version, long millis) {
    return new ObjectApi.StoredObject(key, size, ETags.of(version), Instant.ofEpochMilli(millis));
  }
}

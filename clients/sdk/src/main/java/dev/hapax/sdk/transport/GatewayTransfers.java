package dev.hapax.sdk.transport;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.api.ObjectApi;
import dev.hapax.api.ObjectMetadata;
import dev.hapax.api.Param;
import dev.hapax.api.json.Json;
import dev.hapax.protocol.ETags;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VersionIds;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.CopyOptions;
import dev.hapax.sdk.MultipartUpload;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.PutOptions;
import dev.hapax.sdk.StoredPart;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Objects of gateway buckets, over plain REST. */
public final class GatewayTransfers implements Transfers {
  /** Above this, a round trip that may spare the whole body is worth its time. */
  private static final long ASK_FIRST_BYTES = 1 << 20;

  private record Answer(byte[] json, Optional<String> versionId) {}

  private final Rest rest;
  private final Duration timeout;

  public GatewayTransfers(Rest rest) {
    this(rest, Rest.TIMEOUT);
  }

  GatewayTransfers(Rest rest, Duration timeout) {
    this.timeout = timeout;
    this.rest = rest;
  }

  @Override
  public BucketMode mode() {
    return BucketMode.GATEWAY;
  }

  @Override
  public ObjectInfo put(String bucket, String key, UploadSource source, PutOptions options) {
    return stored(key, send(writeRequest(bucket, key, options), source), options);
  }

  @Override
  public ObjectInfo copy(
      Transfers ofSource, ObjectRef source, String bucket, String key, CopyOptions options) {
    String from = Param.BUCKET.encode(source.bucket()) + "/" + Param.KEY.encode(source.key());
    HttpRequest.Builder request = writeRequest(bucket, key, options.target());
    set(request, Param.COPY_SOURCE, from);
    set(request, Param.COPY_METADATA, options.replacesMetadata() ? "replace" : "keep");
    source.version().ifPresent(it -> set(request, Param.COPY_SOURCE_VERSION, VersionIds.text(it)));
    options.ifSourceMatch().ifPresent(it -> set(request, Param.COPY_SOURCE_IF_MATCH, quoted(it)));
    return stored(
        key,
        answerOf(rest.send(request.timeout(Rest.TIMEOUT).PUT(BodyPublishers.noBody()))),
        options.target());
  }

  @Override
  public String createUpload(String bucket, String key, PutOptions options) {
    var _ = Transfers.metadataOf(options);
    ObjectRef.requireValid(bucket, key);
    var upload =
        new ObjectApi.NewUpload(
            key, Optional.of(options.contentType()), Optional.of(options.metadata()));
    return rest.call(ObjectApi.CREATE_UPLOAD.at(bucket).with(upload)).id();
  }

  @Override
  public StoredPart putPart(MultipartUpload upload, int number, UploadSource source) {
    String target = ObjectApi.PUT_PART.at(upload.bucket(), upload.id(), number).target();
    ObjectApi.Part part =
        Json.read(send(rest.request(target), source).json(), ObjectApi.Part.class);
    return new StoredPart(number, part.size(), part.etag());
  }

  @Override
  public ObjectInfo complete(MultipartUpload upload, List<StoredPart> parts) {
    List<ObjectApi.PartRef> listed =
        parts.stream()
            .map(it ->
                new ObjectApi.PartRef(it.number(), it.etag(), Optional.empty(), Optional.empty()))
            .toList();
    var call = ObjectApi.COMPLETE_UPLOAD.at(upload.bucket(), upload.id());
    HttpRequest.Builder request = rest.request(call.with(new ObjectApi.Completion(listed)));
    Answer answer = answerOf(rest.send(withConditions(request, upload.options())));
    return stored(upload.key(), answer, upload.options());
  }

  @Override
  public Reading get(ObjectRef object, long start, long length) {
    String key = object.key();
    String path = object.call(ObjectApi.GET_OBJECT).target();
    HttpRequest.Builder request = rest.request(path).timeout(Rest.TIMEOUT);
    if (start > 0 || length < Long.MAX_VALUE) {
      // At least one byte is asked for, since the answer to a HEAD could not say why it failed.
      long last = start + Math.clamp(length - 1, 0, Long.MAX_VALUE - start);
      set(request, Param.RANGE, "bytes=" + start + "-" + last);
    }
    try {
      return new Body(key, rest.send(request));
    } catch (Refusal refusal) {
      refusal.rethrowUnless(Reason.RANGE_NOT_SATISFIABLE);
      return new Body(key, rest.send(rest.request(path).timeout(Rest.TIMEOUT).HEAD()));
    }
  }

  @Override
  public void headAll(String bucket, List<String> keys, Consumer<ObjectInfo> listener) {
    var call = ObjectApi.DESCRIBE_OBJECTS.at(bucket).with(new ObjectApi.Keys(keys));
    for (ObjectApi.Description found : rest.call(call).objects()) {
      ObjectApi.StoredObject object = found.object();
      listener.accept(
          new ObjectInfo(
              object.key(),
              object.size(),
              object.etag(),
              // A single request has its time from a header, which holds whole seconds.
              object.modified().truncatedTo(ChronoUnit.SECONDS),
              found.contentType(),
              found.metadata(),
              Optional.ofNullable(found.versionId())));
    }
  }

  private HttpRequest.Builder writeRequest(String bucket, String key, PutOptions options) {
    Map<String, String> headers = ObjectMetadata.toHeaders(Transfers.metadataOf(options));
    // The JDK's client can send only ASCII in a header.
    boolean escaped = !headers.values().stream().allMatch(US_ASCII.newEncoder()::canEncode);
    var call = ObjectApi.PUT_OBJECT.at(bucket, key).query(Param.ESCAPED_METADATA, escaped);
    HttpRequest.Builder request = rest.request(call.target());
    headers.forEach((name, value) -> request.header(name, escaped ? Param.escape(value) : value));
    return withConditions(request, options);
  }

  private static HttpRequest.Builder withConditions(
      HttpRequest.Builder request, PutOptions options) {
    options.ifMatch().ifPresent(etag -> set(request, Param.IF_MATCH, quoted(etag)));
    return options.onlyIfNew() ? request.header(Param.IF_NONE_MATCH.wireName(), "*") : request;
  }

  private static void set(HttpRequest.Builder request, Param header, String value) {
    request.header(header.wireName(), value);
  }

  private static String quoted(String etag) {
    return ETags.of(ETags.version(etag));
  }

  private Answer send(HttpRequest.Builder request, UploadSource source) {
    var sent = new CompletableFuture<CompletableFuture<HttpResponse<InputStream>>>();
    try (var watchdog = new Watchdog(timeout, () -> sent.join().cancel(true));
        UploadSource.Attempt body = source.open()) {
      // The body is always chunked, so that a file that grows fails before the body is complete.
      request
          .expectContinue(source.size().orElse(Long.MAX_VALUE) > ASK_FIRST_BYTES)
          .PUT(BodyPublishers.ofInputStream(() -> watched(body, watchdog)));
      watchdog.start();
      sent.complete(rest.start(request));
      return answerOf(rest.finish(sent.join()));
    }
  }

  private Answer answerOf(HttpResponse<InputStream> response) {
    return new Answer(
        rest.bytesOf(response), response.headers().firstValue(Param.VERSION_ID.wireName()));
  }

  private static ObjectInfo stored(String key, Answer answer, PutOptions options) {
    ObjectApi.StoredObject stored = Json.read(answer.json(), ObjectApi.StoredObject.class);
    return new ObjectInfo(
        key,
        stored.size(),
        stored.etag(),
        stored.modified(),
        options.contentType(),
        options.metadata(),
        answer.versionId());
  }

  /** Time spent waiting for the content, which may be a pipe, is not the server's. */
  private static InputStream watched(InputStream content, Watchdog watchdog) {
    return new FilterInputStream(content) {
      @Override
      public int read(byte[] buffer, int offset, int length) throws IOException {
        watchdog.pause();
        try {
          return content.read(buffer, offset, length);
        } finally {
          watchdog.start();
        }
      }
    };
  }

  private final class Body implements Reading {
    private final ObjectInfo info;
    private final InputStream body;
    private final Watchdog watchdog;

    Body(String key, HttpResponse<InputStream> response) {
      body = response.body();
      watchdog = new Watchdog(timeout, this::close);
      HttpHeaders headers = response.headers();
      // The JDK's client gives each byte of a header as one char.
      Metadata metadata =
          ObjectMetadata.fromHeaders(
              headers.map().keySet(),
              it -> new String(headers.firstValue(it).orElseThrow().getBytes(ISO_8859_1), UTF_8));
      try {
        String size =
            headers
                .firstValue("Content-Range")
                .map(it -> it.substring(it.indexOf('/') + 1))
                .or(() -> headers.firstValue("Content-Length"))
                .orElse("");
        // A proxy that dropped the Range would have us put bytes in the wrong place.
        if (response.request().headers().firstValue("Range").isPresent()
            != (response.statusCode() == 206)) {
          throw new NumberFormatException();
        }
        info =
            new ObjectInfo(
                key,
                Long.parseLong(size),
                headers.firstValue("ETag").orElse(""),
                ZonedDateTime.parse(
                        headers.firstValue("Last-Modified").orElse(""),
                        DateTimeFormatter.RFC_1123_DATE_TIME)
                    .toInstant(),
                metadata.getContentType(),
                metadata.getUserMap(),
                headers.firstValue(Param.VERSION_ID.wireName()));
      } catch (NumberFormatException | DateTimeParseException e) {
        close();
        throw Json.unexpected();
      }
    }

    @Override
    public ObjectInfo info() {
      return info;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) {
      watchdog.start();
      try {
        int read = body.read(buffer, offset, length);
        if (read < 0) {
          throw new EOFException("the object ended early");
        }
        return read;
      } catch (IOException e) {
        throw rest.unreachable(e);
      } finally {
        watchdog.pause();
      }
    }

    @Override
    public void close() {
      watchdog.close();
      Rest.abort(body);
    }
  }
}

package dev.hapax.sdk.transport;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.protocol.ETags;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VersionIds;
import dev.hapax.protocol.failure.Reason;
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
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Objects of gateway buckets, over plain REST. */
public final class GatewayTransfers implements Transfers {
  public static final String VERSION_HEADER = "X-Hapax-Version";

  private static final String META = "x-hapax-meta-";

  /** Above this, a round trip that may spare the whole body is worth its time. */
  private static final long ASK_FIRST_BYTES = 1 << 20;

  private record Answer(Json json, Optional<String> versionId) {}

  private final Rest rest;
  private final Duration patience;

  public GatewayTransfers(Rest rest) {
    this(rest, Rest.TIMEOUT);
  }

  GatewayTransfers(Rest rest, Duration patience) {
    this.patience = patience;
    this.rest = rest;
  }

  public static ObjectInfo summary(Json json) {
    return new ObjectInfo(
        json.get("key").text(),
        json.get("size").number(),
        json.get("etag").text(),
        json.get("modified").instant(),
        "",
        Map.of());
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
    Routes.requireValid(source.bucket(), source.key());
    HttpRequest.Builder request =
        writeRequest(bucket, key, options.target())
            .header("X-Hapax-Copy-Source", source.bucket() + "/" + Routes.escape(source.key()))
            .header("X-Hapax-Copy-Metadata", options.replacesMetadata() ? "replace" : "keep");
    source
        .version()
        .ifPresent(it -> request.header("X-Hapax-Copy-Source-Version", VersionIds.text(it)));
    options
        .ifSourceMatch()
        .ifPresent(etag -> request.header("X-Hapax-Copy-Source-If-Match", quoted(etag)));
    return stored(
        key,
        answerOf(rest.send(request.timeout(Rest.TIMEOUT).PUT(BodyPublishers.noBody()))),
        options.target());
  }

  @Override
  public String createUpload(String bucket, String key, PutOptions options) {
    Transfers.requireValid(options);
    Routes.requireValid(bucket, key);
    Map<String, Object> body =
        Map.of("key", key, "contentType", options.contentType(), "metadata", options.metadata());
    return rest.json("POST", Routes.bucketPath(bucket) + "/uploads", body).get("id").text();
  }

  @Override
  public StoredPart putPart(MultipartUpload upload, int number, UploadSource source) {
    String path = Routes.uploadPath(upload.bucket(), upload.id()) + "/parts/" + number;
    Json part = send(rest.request(path), source).json();
    return new StoredPart(number, part.get("size").number(), part.get("etag").text());
  }

  @Override
  public ObjectInfo complete(MultipartUpload upload, List<StoredPart> parts) {
    List<?> listed =
        parts.stream().map(part -> Map.of("number", part.number(), "etag", part.etag())).toList();
    HttpRequest.Builder request =
        rest.jsonRequest(
            "POST",
            Routes.uploadPath(upload.bucket(), upload.id()) + "/complete",
            Map.of("parts", listed));
    return stored(
        upload.key(),
        answerOf(rest.send(withConditions(request, upload.options()))),
        upload.options());
  }

  @Override
  public Reading get(ObjectRef object, long start, long length) {
    String key = object.key();
    String path = object.objectPath();
    HttpRequest.Builder request = rest.request(path).timeout(Rest.TIMEOUT);
    if (start > 0 || length < Long.MAX_VALUE) {
      // One byte even if none is wanted: the answer to a HEAD could not say why it failed.
      long last = start + Math.clamp(length - 1, 0, Long.MAX_VALUE - start);
      request.header("Range", "bytes=" + start + "-" + last);
    }
    try {
      return new Body(key, rest.send(request));
    } catch (Refusal refusal) {
      refusal.rethrowUnless(Reason.RANGE_NOT_SATISFIABLE);
      return new Body(key, rest.send(rest.request(path).timeout(Rest.TIMEOUT).HEAD()));
    }
  }

  private HttpRequest.Builder writeRequest(String bucket, String key, PutOptions options) {
    Transfers.requireValid(options);
    HttpRequest.Builder request = rest.request(Routes.objectPath(bucket, key));
    if (!options.contentType().isEmpty()) {
      request.header("Content-Type", options.contentType());
    }
    options.metadata().forEach((name, value) -> request.header(META + name, value));
    return withConditions(request, options);
  }

  private static HttpRequest.Builder withConditions(
      HttpRequest.Builder request, PutOptions options) {
    options.ifMatch().ifPresent(etag -> request.header("If-Match", quoted(etag)));
    return options.onlyIfNew() ? request.header("If-None-Match", "*") : request;
  }

  private static String quoted(String etag) {
    return ETags.of(ETags.version(etag));
  }

  private Answer send(HttpRequest.Builder request, UploadSource source) {
    var sent = new CompletableFuture<CompletableFuture<HttpResponse<InputStream>>>();
    try (var watchdog = new Watchdog(patience, () -> sent.join().cancel(true));
        UploadSource.Attempt body = source.open()) {
      // Chunked even if the size is known: a file that grows must fail before the body is complete.
      request
          .expectContinue(source.size().orElse(Long.MAX_VALUE) > ASK_FIRST_BYTES)
          .PUT(BodyPublishers.ofInputStream(() -> watched(body, watchdog)));
      watchdog.waiting();
      sent.complete(rest.start(request));
      return answerOf(rest.finish(sent.join()));
    }
  }

  private Answer answerOf(HttpResponse<InputStream> response) {
    return new Answer(
        Json.parse(rest.bytesOf(response)), response.headers().firstValue(VERSION_HEADER));
  }

  private static ObjectInfo stored(String key, Answer answer, PutOptions options) {
    ObjectInfo stored = summary(answer.json());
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
        watchdog.resting();
        try {
          return content.read(buffer, offset, length);
        } finally {
          watchdog.waiting();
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
      watchdog = new Watchdog(patience, this::close);
      HttpHeaders headers = response.headers();
      Map<String, String> metadata = new HashMap<>();
      headers
          .map()
          .forEach((header, values) -> {
            String name = header.toLowerCase(Locale.ROOT);
            if (name.startsWith(META)) {
              metadata.put(
                  name.substring(META.length()),
                  new String(values.getFirst().getBytes(ISO_8859_1), UTF_8));
            }
          });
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
                headers.firstValue("Content-Type").orElse(""),
                metadata,
                headers.firstValue(VERSION_HEADER));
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
      watchdog.waiting();
      try {
        int read = body.read(buffer, offset, length);
        if (read < 0) {
          throw new EOFException("the object ended early");
        }
        return read;
      } catch (IOException e) {
        throw rest.unreachable(e);
      } finally {
        watchdog.resting();
      }
    }

    @Override
    public void close() {
      watchdog.close();
      Rest.giveUp(body);
    }
  }
}

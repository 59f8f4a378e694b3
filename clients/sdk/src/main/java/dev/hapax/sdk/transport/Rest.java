package dev.hapax.sdk.transport;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/** HTTP requests with a token. A problem from the server, or a failure on the way, is a refusal. */
public final class Rest implements AutoCloseable {
  static final Duration TIMEOUT = Duration.ofMinutes(5);
  private static final int MAX_REPLY_BYTES = 16 << 20;

  private final URI server;
  private final String token;
  private final HttpClient http;

  /** With a file of certificate authorities, it trusts only those. */
  public Rest(URI server, String token, Optional<Path> authorities) {
    Refusal.require(token.matches("\\p{Graph}+"), "the token has a character that no token has");
    this.server = server;
    this.token = token;
    HttpClient.Builder builder =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(10));
    if (server.getScheme().equals("http")) {
      builder.sslContext(TlsContexts.trustingNobody());
    } else {
      authorities.map(TlsContexts::trusting).ifPresent(builder::sslContext);
    }
    http = builder.build();
  }

  /** Tells tokens apart without giving one away. */
  public String tokenId() {
    return Bytes.hex(Bytes.sha256(ByteString.copyFromUtf8(token)).substring(0, 8));
  }

  public Json json(String method, String path, @Nullable Object body) {
    return json(jsonRequest(method, path, body));
  }

  Json json(HttpRequest.Builder request) {
    return Json.parse(bytesOf(send(request)));
  }

  /** For a request whose answer has no body. */
  public HttpHeaders headers(String method, String path) {
    HttpResponse<InputStream> response = send(jsonRequest(method, path, null));
    bytesOf(response);
    return response.headers();
  }

  public int status(String method, String path, Object body) {
    HttpResponse<InputStream> response = send(jsonRequest(method, path, body));
    bytesOf(response);
    return response.statusCode();
  }

  public byte[] post(String path, byte[] body) {
    return post(path, body, TIMEOUT);
  }

  public byte[] post(String path, byte[] body, Duration patience) {
    return bytesOf(send(request(path).timeout(patience).POST(BodyPublishers.ofByteArray(body))));
  }

  HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create(server + path))
        .header("Authorization", "Bearer " + token);
  }

  HttpResponse<InputStream> send(HttpRequest.Builder request) {
    return finish(start(request));
  }

  /** Cancelling the result closes the connection. */
  CompletableFuture<HttpResponse<InputStream>> start(HttpRequest.Builder request) {
    return http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofInputStream());
  }

  HttpResponse<InputStream> finish(CompletableFuture<HttpResponse<InputStream>> started) {
    HttpResponse<InputStream> response;
    try {
      response = started.get();
    } catch (ExecutionException e) {
      throw unreachable(Objects.requireNonNullElse(e.getCause(), e));
    } catch (CancellationException e) {
      throw silent();
    } catch (InterruptedException e) {
      started.cancel(true);
      Thread.currentThread().interrupt();
      throw unreachable(e);
    }
    if (response.statusCode() >= 300) {
      throw problem(response.statusCode(), bytesOf(response));
    }
    return response;
  }

  CompletableFuture<WebSocket> openSocket(String path, WebSocket.Listener listener) {
    return http.newWebSocketBuilder()
        .header("Authorization", "Bearer " + token)
        .connectTimeout(Duration.ofMinutes(1))
        .buildAsync(
            URI.create("ws" + server.toString().substring("http".length()) + path), listener);
  }

  /** A request's own time-out ends with the headers, so the body gets as long again. */
  byte[] bytesOf(HttpResponse<InputStream> response) {
    var overdue = new AtomicBoolean();
    try (InputStream body = response.body();
        var watchdog =
            new Watchdog(
                response.request().timeout().orElse(TIMEOUT),
                () -> {
                  overdue.set(true);
                  giveUp(body);
                })) {
      watchdog.waiting();
      return body.readNBytes(MAX_REPLY_BYTES);
    } catch (IOException e) {
      throw overdue.get() ? silent() : unreachable(e);
    }
  }

  /** A read that is waiting for the body fails. */
  static void giveUp(InputStream body) {
    try {
      body.close();
    } catch (IOException e) {
      // Closing only gives up the connection.
    }
  }

  private Refusal silent() {
    return unreachable(new TimeoutException("the server stopped answering"));
  }

  Refusal unreachable(Throwable cause) {
    String why =
        cause instanceof ConnectException
            ? "cannot connect"
            : Objects.requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName());
    // A certificate that is wrong now will be wrong in a moment too.
    Reason reason =
        cause instanceof SSLHandshakeException
                && cause.getCause() instanceof GeneralSecurityException
            ? Reason.UNTRUSTED
            : Reason.UNAVAILABLE;
    return new Refusal(reason, "the connection to " + server + " failed: " + why, cause);
  }

  static Refusal problem(int status, byte[] body) {
    try {
      Json problem = Json.parse(body);
      String code = problem.get("code").text().toUpperCase(Locale.ROOT).replace('-', '_');
      return new Refusal(Reason.valueOf(code), problem.get("detail").text());
    } catch (Refusal | IllegalArgumentException notOurs) {
      // From a proxy, or from a newer server.
      boolean passing = status == 429 || (status >= 502 && status <= 504);
      return new Refusal(
          passing ? Reason.UNAVAILABLE : Reason.INTERNAL,
          "the server answered with status " + status);
    }
  }

  HttpRequest.Builder jsonRequest(String method, String path, @Nullable Object body) {
    HttpRequest.Builder request =
        path.endsWith("wait=true") ? request(path) : request(path).timeout(TIMEOUT);
    return body == null
        ? request.method(method, BodyPublishers.noBody())
        : request
            .header("Content-Type", "application/json")
            .method(method, BodyPublishers.ofString(Json.write(body)));
  }

  @Override
  public void close() {
    http.shutdownNow();
  }
}

package dev.hapax.sdk.transport;

import com.google.protobuf.ByteString;
import dev.hapax.api.Call;
import dev.hapax.api.NodeApi;
import dev.hapax.api.json.Json;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.net.ssl.SSLHandshakeException;

/** HTTP requests with a token. A problem from the server, or a failure on the way, is a refusal. */
public final class Rest implements AutoCloseable {
  static final Duration TIMEOUT = Duration.ofMinutes(5);
  private static final int MAX_REPLY_BYTES = 16 << 20;

  private final URI server;
  private final String token;
  private final HttpClient http;

  /** If a file of certificate authorities is given, the client trusts only those. */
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

  /** Makes a call whose answer is a record. */
  public <A extends Record> A call(Call<?, A> call) {
    return call(call, call.endpoint().answer());
  }

  public <T> T call(Call<?, ?> call, Class<T> answer) {
    return Json.read(bytesOf(send(request(call))), answer);
  }

  /**
   * Makes a call and returns all fields of its answer, also those that this client does not know.
   */
  public Map<String, Object> fields(Call<?, ?> call) {
    return Json.readFields(bytesOf(send(request(call))));
  }

  /** Makes a call for its effect. Only the status and headers of the answer are left to read. */
  public HttpResponse<?> run(Call<?, ?> call) {
    HttpResponse<InputStream> response = send(request(call));
    // A proxy or a sign-in page may answer 200 to anything, and that is no success.
    var _ = Json.readFields(bytesOf(response));
    if (!call.endpoint().statuses().contains(response.statusCode())) {
      throw Json.unexpected();
    }
    return response;
  }

  public byte[] post(String path, byte[] body) {
    return post(path, body, TIMEOUT);
  }

  public byte[] post(String path, byte[] body, Duration timeout) {
    return bytesOf(send(request(path).timeout(timeout).POST(BodyPublishers.ofByteArray(body))));
  }

  HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create(server + path))
        .header("Authorization", "Bearer " + token);
  }

  /** A call that waits for a job has no time limit. */
  HttpRequest.Builder request(Call<?, ?> call) {
    String target = call.target();
    String method = call.endpoint().method();
    HttpRequest.Builder request =
        target.endsWith("wait=true") ? request(target) : request(target).timeout(TIMEOUT);
    return call.body() == null
        ? request.method(method, BodyPublishers.noBody())
        : request
            .header("Content-Type", "application/json")
            .method(method, BodyPublishers.ofString(Json.write(call.body())));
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
                  abort(body);
                })) {
      watchdog.start();
      return body.readNBytes(MAX_REPLY_BYTES);
    } catch (IOException e) {
      throw overdue.get() ? silent() : unreachable(e);
    }
  }

  /** Closes the body, which fails any read that is waiting for it. */
  static void abort(InputStream body) {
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
      NodeApi.Problem problem = Json.read(body, NodeApi.Problem.class);
      return new Refusal(Json.constant(Reason.class, problem.code()), problem.detail());
    } catch (Refusal unknown) {
      // The answer came from a proxy, or from a newer server.
      boolean isTransient = status == 429 || (status >= 502 && status <= 504);
      return new Refusal(
          isTransient ? Reason.UNAVAILABLE : Reason.INTERNAL,
          "the server answered with status " + status);
    }
  }

  @Override
  public void close() {
    http.shutdownNow();
  }
}

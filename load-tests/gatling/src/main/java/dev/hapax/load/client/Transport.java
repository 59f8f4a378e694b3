package dev.hapax.load.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.hapax.load.content.Content;
import java.io.ByteArrayOutputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpResponse.BodySubscribers;
import java.net.http.HttpResponse.ResponseInfo;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes single attempts. One may take any time, as long as bytes keep moving. */
final class Transport implements AutoCloseable {
  private static final int MAX_TEXT = 4096;

  private final HttpClient http;
  private final Duration timeout;

  Transport(Target target) {
    HttpClient.Builder builder =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .connectTimeout(target.timeout());
    if (target.tls() != null) {
      builder.sslContext(target.tls());
    }
    http = builder.build();
    timeout = target.timeout();
  }

  static HttpRequest.Builder request(URI node, String path, String token) {
    return HttpRequest.newBuilder(URI.create(node + path))
        .header("Authorization", "Bearer " + token);
  }

  Reply send(HttpRequest.Builder request) throws Setback {
    return new Exchange(null).make(request.build());
  }

  Reply upload(HttpRequest.Builder request, Content content) throws Setback {
    Exchange exchange = new Exchange(null);
    var body = BodyPublishers.ofInputStream(() -> exchange.watched(content.open()));
    return exchange.make(request.PUT(BodyPublishers.fromPublisher(body, content.size())).build());
  }

  /** Gives {@code sink} the body as it comes, if the status is {@code wanted}. */
  Reply download(HttpRequest.Builder request, int wanted, Consumer<byte[]> sink) throws Setback {
    return new Exchange(new Download(wanted, sink)).make(request.build());
  }

  @Override
  public void close() {
    http.shutdownNow();
  }

  private record Download(int status, Consumer<byte[]> sink) {}

  private final class Exchange {
    private final @Nullable Download download;
    private final ByteArrayOutputStream text = new ByteArrayOutputStream();
    private volatile long movedAt = System.nanoTime();

    Exchange(@Nullable Download download) {
      this.download = download;
    }

    Reply make(HttpRequest request) throws Setback {
      Future<HttpResponse<Void>> pending = http.sendAsync(request, this::receive);
      try {
        return new Reply(await(pending).statusCode(), text.toString(UTF_8));
      } catch (ExecutionException e) {
        for (Throwable cause = e; cause != null; cause = cause.getCause()) {
          if (cause instanceof CertificateException) {
            throw new Failure(Failure.Kind.UNEXPECTED, request.uri().toString(), cause.toString());
          }
        }
        throw new Setback(String.valueOf(e.getCause()), false);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IllegalStateException(e);
      } finally {
        pending.cancel(true); // closes the connection of an attempt that was given up
      }
    }

    private <T> T await(Future<T> pending)
        throws ExecutionException, InterruptedException, Setback {
      while (true) {
        long seen = movedAt;
        try {
          return pending.get(seen + timeout.toNanos() - System.nanoTime(), NANOSECONDS);
        } catch (TimeoutException e) {
          if (movedAt == seen) {
            throw new Setback("no progress for " + timeout.toMillis() + " ms", false);
          }
        }
      }
    }

    private BodySubscriber<Void> receive(ResponseInfo head) {
      movedAt = System.nanoTime();
      Consumer<byte[]> sink =
          download != null && download.status() == head.statusCode() ? download.sink() : this::keep;
      return BodySubscribers.ofByteArrayConsumer(piece -> {
        piece.ifPresent(sink);
        movedAt = System.nanoTime();
      });
    }

    private void keep(byte[] piece) {
      text.write(piece, 0, Math.min(piece.length, MAX_TEXT - text.size()));
    }

    InputStream watched(InputStream body) {
      return new FilterInputStream(body) {
        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
          movedAt = System.nanoTime();
          return super.read(into, offset, length);
        }
      };
    }
  }
}

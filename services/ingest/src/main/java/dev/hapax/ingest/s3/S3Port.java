package dev.hapax.ingest.s3;

import java.net.InetSocketAddress;
import java.time.Duration;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/** Holds the S3 port and refuses every request there, in the form that S3 clients print. */
public final class S3Port implements AutoCloseable {
  private static final String REFUSAL =
      """
      <?xml version="1.0" encoding="UTF-8"?>
      <Error><Code>NotImplemented</Code><Message>Hapax does not speak S3. Use its REST API.</Message></Error>
      """;

  private final DisposableServer server;

  public S3Port(InetSocketAddress address) {
    server =
        HttpServer.create()
            .bindAddress(() -> address)
            .idleTimeout(Duration.ofMinutes(2))
            .handle((_, response) ->
                response
                    .status(501)
                    .header("Content-Type", "application/xml")
                    .keepAlive(false)
                    .sendString(Mono.just(REFUSAL)))
            .bindNow();
  }

  @Override
  public void close() {
    server.disposeNow();
  }
}

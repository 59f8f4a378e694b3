package dev.hapax.standalone.cluster;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** Asks a local process whether it serves. */
final class Probes {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final HttpClient HTTP =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  private Probes() {}

  static boolean succeeds(HttpRequest.Builder request) {
    return HTTP.sendAsync(request.timeout(TIMEOUT).build(), HttpResponse.BodyHandlers.discarding())
        .handle((response, failure) -> failure == null && response.statusCode() / 100 == 2)
        .join();
  }

  static boolean listensOn(int port) {
    try (var _ = new Socket(InetAddress.ofLiteral("127.0.0.1"), port)) {
      return true;
    } catch (IOException closed) {
      return false;
    }
  }
}

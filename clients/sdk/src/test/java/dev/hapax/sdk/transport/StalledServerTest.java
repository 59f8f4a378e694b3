package dev.hapax.sdk.transport;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hapax.api.AccessKeyApi;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.sdk.Content;
import dev.hapax.sdk.PutOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(20)
class StalledServerTest {
  private final List<Socket> accepted = new CopyOnWriteArrayList<>();
  private ServerSocket server;
  private Rest rest;
  private GatewayTransfers transfers;

  @BeforeEach
  void listen() throws IOException {
    server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    rest =
        new Rest(
            URI.create("http://127.0.0.1:" + server.getLocalPort()), "token", Optional.empty());
    transfers = new GatewayTransfers(rest, Duration.ofMillis(500));
  }

  @AfterEach
  void close() throws IOException {
    rest.close();
    server.close();
    for (Socket socket : accepted) {
      socket.close();
    }
  }

  @Test
  void anUploadThatIsNeverAnsweredFails() {
    answerOnly("");
    var source = new UploadSource(Content.ofBytes(new byte[10]));
    assertThatThrownBy(() -> transfers.put("b", "k", source, PutOptions.NONE))
        .isInstanceOfSatisfying(
            Refusal.class, it -> assertThat(it.reason()).isEqualTo(Reason.UNAVAILABLE));
  }

  @Test
  void aDownloadThatStopsHalfwayFails() {
    answerOnly(
        "HTTP/1.1 200 OK\r\nContent-Length: 2\r\nLast-Modified: Thu, 01 Jan 2026 00:00:00 GMT\r\n\r\nx");
    try (Transfers.Reading reading = transfers.get(new ObjectRef("b", "k"), 0, Long.MAX_VALUE)) {
      assertThat(reading.read(new byte[1], 0, 1)).isEqualTo(1);
      assertThatThrownBy(() -> reading.read(new byte[1], 0, 1))
          .isInstanceOfSatisfying(
              Refusal.class, it -> assertThat(it.reason()).isEqualTo(Reason.UNAVAILABLE));
    }
  }

  @Test
  void anAnswerThatStopsHalfwayFails() {
    answerOnly("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nx");
    assertThatThrownBy(() -> rest.post("/", new byte[0], Duration.ofSeconds(3)))
        .hasMessageEndingWith("the server stopped answering")
        .isInstanceOfSatisfying(
            Refusal.class, it -> assertThat(it.reason()).isEqualTo(Reason.UNAVAILABLE));
  }

  @ParameterizedTest
  @ValueSource(strings = {"<p>Sign in</p>", ""})
  void aProxysOwnAnswerIsNotTakenForASuccess(String page) {
    answerOnly("HTTP/1.1 200 OK\r\nContent-Length: " + page.length() + "\r\n\r\n" + page);
    assertThatThrownBy(() -> rest.run(AccessKeyApi.REVOKE_ACCESS_KEY.at("key")))
        .hasMessageContaining("check HAPAX_URL");
  }

  private void answerOnly(String start) {
    Thread.ofVirtual()
        .start(() -> {
          try {
            Socket socket = server.accept();
            accepted.add(socket);
            socket.getInputStream().read();
            socket.getOutputStream().write(start.getBytes(US_ASCII));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }
}

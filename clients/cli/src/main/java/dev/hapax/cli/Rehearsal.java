package dev.hapax.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Loads the classes that the commands need, for the launcher's class archive. It talks only to its
 * own stub server on loopback, and reads only an absent profile under the given folder.
 */
final class Rehearsal {
  private static final String ANSWER =
      """
      {"simulated":false,"measurement":"","prefixes":["a/"],
       "buckets":[{"name":"b","mode":"gateway","created":"2026-01-01T00:00:00Z",
                   "versioning":"off","objectLock":false}],
       "objects":[{"key":"k","size":1,"etag":"e","modified":"2026-01-01T00:00:00.1Z"}]}\
      """;

  private Rehearsal() {}

  public static void main(String[] arguments) throws IOException {
    try (var server = new ServerSocket(0, 0, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}))) {
      Thread.ofPlatform().daemon().start(() -> answer(server));
      Map<String, String> variables =
          Map.of(
              "HAPAX_URL",
              "http://127.0.0.1:" + server.getLocalPort(),
              "HAPAX_TOKEN",
              "none",
              "HAPAX_RETRIES",
              "0",
              "XDG_CONFIG_HOME",
              arguments[0]);
      // Some commands fail against the stub, but only after loading most of their classes.
      for (String command :
          List.of(
              "--help",
              "ls",
              "ls b",
              "ls b --json",
              "usage",
              "mb b",
              "get b/k -",
              "attest",
              "backup list b")) {
        Main.run(
            variables,
            OutputStream.nullOutputStream(),
            OutputStream.nullOutputStream(),
            command.split(" ", -1));
      }
    }
    BackupRehearsal.runIn(Path.of(arguments[0]));
  }

  private static void answer(ServerSocket server) {
    while (!server.isClosed()) {
      try (Socket client = server.accept()) {
        var request = new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8));
        for (String line = "start"; line != null && !line.isEmpty(); ) {
          line = request.readLine();
        }
        client
            .getOutputStream()
            .write(
                ("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: "
                        + ANSWER.length()
                        + "\r\n\r\n"
                        + ANSWER)
                    .getBytes(UTF_8));
      } catch (IOException e) {
        // A lost answer only makes the archive smaller.
      }
    }
  }
}

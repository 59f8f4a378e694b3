import com.sun.net.httpserver.HttpServer;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;

/** Stands in for Adoptium on loopback: prints its URL, then serves the working directory. */
class Adoptium {
  private static final String LATEST =
      "/v3/binary/latest/25/ga/(linux|alpine-linux|mac)/(x64|aarch64)/jdk/hotspot/normal/eclipse";

  public static void main(String[] args) throws Exception {
    var server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            String path = exchange.getRequestURI().getPath();
            if (path.matches(LATEST)) {
              exchange.getResponseHeaders().add("Location", "/jdk.tar.gz");
              exchange.sendResponseHeaders(307, -1);
            } else if (path.equals("/jdk.tar.gz") || path.equals("/jdk.tar.gz.sha256.txt")) {
              exchange.sendResponseHeaders(200, 0);
              Files.copy(Path.of(path.substring(1)), exchange.getResponseBody());
            } else {
              exchange.sendResponseHeaders(404, -1);
            }
          }
        });
    server.start();
    System.out.println("http://127.0.0.1:" + server.getAddress().getPort());
  }
}

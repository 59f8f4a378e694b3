package dev.hapax.cli.volume;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.invocation.Quantities;
import dev.hapax.cli.invocation.StopSignal;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.cli.output.ThrottledWarnings;
import dev.hapax.nbd.NbdServer;
import dev.hapax.sdk.Disk;
import dev.hapax.sdk.HapaxClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.URLEncoder;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "serve",
    description =
        "Serve a volume over NBD on this machine, and fence whoever served it before. A snapshot is read-only.")
final class ServeVolumeCommand implements Action {
  /** The heap that the write-back buffer and the requests in flight need. */
  private static final long OTHER_HEAP_BYTES = 160L << 20;

  @Parameters(paramLabel = "NAME")
  String name = "";

  @Option(
      names = "--port",
      paramLabel = "N",
      description =
          "In place of a socket: on loopback, where every user of this machine can read and write the disk. 0 picks one.")
  Optional<Integer> port = Optional.empty();

  @Option(
      names = "--socket",
      paramLabel = "PATH",
      description =
          "The Unix socket, for its owner only (default: one in $XDG_RUNTIME_DIR/hapax, or else in the profile's folder).")
  Optional<Path> socket = Optional.empty();

  @Option(
      names = "--cache",
      paramLabel = "SIZE",
      converter = Quantities.Bytes.class,
      description = "For blocks that were used lately (default: 64M).")
  long cacheBytes = 64 << 20;

  @Option(
      names = "--patience",
      paramLabel = "TIME",
      converter = Quantities.Seconds.class,
      description = "How long a request waits for a server that is away (default: 5m).")
  long patienceSeconds = 300;

  @Override
  public void runIn(Invocation invocation) throws IOException {
    SocketAddress address = address(invocation);
    if (cacheBytes < 8 << 20 || cacheBytes > Runtime.getRuntime().maxMemory() - OTHER_HEAP_BYTES) {
      throw Failure.usage(
          "--cache must be at least 8M, and 160M less than the heap; HAPAX_JAVA_OPTS=-Xmx2g raises that");
    }
    Output output = invocation.output();

    try (HapaxClient client = invocation.client();
        // Listening comes first, so that an address that is taken fences nobody.
        var server = new NbdServer(address);
        Disk disk = client.volumes().open(name, cacheBytes, Duration.ofSeconds(patienceSeconds))) {
      server.serve(name, disk, new ThrottledWarnings(output));
      String url =
          server.address() instanceof InetSocketAddress bound
              ? "nbd://127.0.0.1:" + bound.getPort()
              : "nbd+unix:///?socket="
                  + URLEncoder.encode(
                          ((UnixDomainSocketAddress) address).getPath().toAbsolutePath().toString(),
                          UTF_8)
                      .replace("+", "%20")
                      .replace("%2F", "/");
      output.result(
          Output.fields("url", url, "size", disk.size(), "readOnly", disk.isReadOnly()),
          name + " is at " + url);
      StopSignal.awaitWhile(() -> true);
      // The server must stop before the disk's last flush.
      server.close();
    }
  }

  private SocketAddress address(Invocation invocation) throws IOException {
    if (socket.isPresent() && port.isPresent()) {
      throw Failure.usage("--port and --socket exclude each other");
    }
    if (port.isEmpty()) {
      return UnixDomainSocketAddress.of(
          socket.isPresent() ? socket.get() : DefaultSocket.of(name, invocation));
    }
    if (port.get() < 0 || port.get() > 65535) {
      throw Failure.usage("--port must be from 0 to 65535");
    }
    return new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), port.get());
  }
}

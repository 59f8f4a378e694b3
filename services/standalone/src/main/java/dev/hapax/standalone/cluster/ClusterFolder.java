package dev.hapax.standalone.cluster;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.DurableFiles;
import dev.hapax.host.SecretFile;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A local cluster's files: its secrets, its ports, and a folder for each process. All stay the same
 * from one start to the next.
 */
public final class ClusterFolder {
  /**
   * These ports lie below the kernel's ephemeral range, or a connection could take the port of a
   * process that is restarting.
   */
  private static final int FIRST_PORT = 10_000;

  private static final int PORTS = 10_000;

  private final Path root;

  public ClusterFolder(Path folder) throws IOException {
    root = folder.toAbsolutePath().normalize();
    Refusal.require(
        !root.toString().contains(","), "the path of the data folder cannot have a comma: " + root);
    Refusal.require(
        !Files.exists(root.resolve("blobs")),
        root + " is the folder of a standalone server; choose another with --data");
    for (String part : List.of("secrets", "ports", "logs")) {
      DurableFiles.createFolder(root.resolve(part));
    }
    if (!Files.exists(authority()) || !Files.exists(tls().resolve("both.pem"))) {
      Certificates.writeTo(tls());
    }
  }

  public Path root() {
    return root;
  }

  public Path tls() {
    return root.resolve("tls");
  }

  public Path authority() {
    return tls().resolve("ca.crt");
  }

  public Path logOf(String process) {
    return root.resolve("logs").resolve(process + ".log");
  }

  public Path secretFile(String name) {
    return writtenOnce(root.resolve("secrets").resolve(name), () -> Bytes.hex(Bytes.random(24)));
  }

  public String secret(String name) {
    return SecretFile.read(secretFile(name), "the secret");
  }

  public synchronized int port(String name) {
    return Integer.parseInt(
        SecretFile.read(
            writtenOnce(root.resolve("ports").resolve(name), this::freePort), "the port"));
  }

  public String address(String name) {
    return "127.0.0.1:" + port(name);
  }

  private String freePort() {
    try (Stream<Path> files = Files.list(root.resolve("ports"))) {
      Set<String> taken =
          files.map(it -> SecretFile.read(it, "the port")).collect(Collectors.toSet());
      return Bytes.randomness()
          .ints(PORTS, FIRST_PORT, FIRST_PORT + PORTS)
          .filter(port -> !taken.contains(Integer.toString(port)) && isFree(port))
          .mapToObj(Integer::toString)
          .findFirst()
          .orElseThrow(() -> Refusal.unavailable("no port is free"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean isFree(int port) {
    try (var _ = new ServerSocket(port, 1, InetAddress.ofLiteral("127.0.0.1"))) {
      return true;
    } catch (IOException taken) {
      return false;
    }
  }

  private static Path writtenOnce(Path file, Supplier<String> first) {
    try {
      if (!Files.exists(file)) {
        DurableFiles.write(file, ByteString.copyFromUtf8(first.get() + "\n"));
      }
      return file;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

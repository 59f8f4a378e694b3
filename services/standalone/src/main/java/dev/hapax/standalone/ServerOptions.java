package dev.hapax.standalone;

import dev.hapax.dedup.shard.ShardMachine;
import dev.hapax.ingest.admin.UpkeepSettings;
import dev.hapax.protocol.Refusal;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * The checked flags of {@code serve}. Without a shard count, a store keeps the one it has.
 *
 * @param image the enclave's jar, or for Gramine its folder
 */
record ServerOptions(
    InetSocketAddress rest,
    InetSocketAddress s3,
    List<String> s3Domains,
    OptionalInt shards,
    ShardMachine.Sizes shardSizes,
    boolean directContainers,
    EnclaveMode enclave,
    Path image,
    Optional<Path> previousImage,
    URI pccs,
    boolean manualInit,
    boolean recover,
    boolean restore,
    UpkeepSettings upkeep,
    OptionalLong reserve) {
  /** Fails now, and not after the seconds that the broker takes to start. */
  void requireFreePorts() {
    requireFree(rest, "--port");
    requireFree(s3, "--s3-port");
  }

  /** Where a client on this machine finds a port. */
  String url(int port) {
    InetAddress host = rest.getAddress();
    String name = host.isAnyLocalAddress() ? "127.0.0.1" : rest.getHostString();
    return "http://" + (name.contains(":") ? "[" + name + "]" : name) + ":" + port;
  }

  private static void requireFree(InetSocketAddress address, String flag) {
    try (var probe = new ServerSocket()) {
      probe.bind(address);
    } catch (IOException e) {
      throw Refusal.invalid(
          "cannot listen on port %d of %s (%s); choose another with %s"
              .formatted(address.getPort(), address.getHostString(), e.getMessage(), flag));
    }
  }
}

package dev.hapax.messaging.rpc;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;

/** The nodes of one service. A host name stands for all its addresses, which may change. */
public final class Peers implements AutoCloseable {
  private static final Duration LOOK_UP_EVERY = Duration.ofSeconds(2);

  private final String service;
  private final List<InetSocketAddress> names;
  private final HostAuth auth;
  private final ReentrantLock lookingUp = new ReentrantLock();
  private volatile List<RpcClient> nodes = List.of();
  private volatile long lookedUpNanos = System.nanoTime();

  public Peers(String service, List<InetSocketAddress> names, HostAuth auth) {
    this.service = service;
    this.names = List.copyOf(names);
    this.auth = auth;
    lookUp();
  }

  /** Returns the nodes in the same order on every host. */
  public List<RpcClient> nodes() {
    if (System.nanoTime() - lookedUpNanos >= LOOK_UP_EVERY.toNanos() && lookingUp.tryLock()) {
      try {
        lookUp();
      } finally {
        lookedUpNanos = System.nanoTime();
        lookingUp.unlock();
      }
    }
    return nodes;
  }

  String service() {
    return service;
  }

  private void lookUp() {
    List<InetSocketAddress> addresses =
        names.stream()
            .flatMap(Peers::resolve)
            .distinct()
            .sorted(
                Comparator.comparing((InetSocketAddress it) -> it.getAddress().getHostAddress())
                    .thenComparingInt(InetSocketAddress::getPort))
            .toList();
    // An outage of the name service is no reason to forget the nodes.
    if (addresses.isEmpty()) {
      return;
    }
    List<RpcClient> old = nodes;
    nodes =
        addresses.stream()
            .map(address ->
                old.stream()
                    .filter(it -> it.address().equals(address))
                    .findFirst()
                    .orElseGet(() -> new RpcClient(address, auth)))
            .toList();
    old.stream().filter(it -> !nodes.contains(it)).forEach(RpcClient::close);
  }

  private static Stream<InetSocketAddress> resolve(InetSocketAddress name) {
    try {
      return Stream.of(InetAddress.getAllByName(name.getHostString()))
          .map(it -> new InetSocketAddress(it, name.getPort()));
    } catch (UnknownHostException e) {
      return Stream.empty();
    }
  }

  @Override
  public void close() {
    nodes.forEach(RpcClient::close);
  }
}

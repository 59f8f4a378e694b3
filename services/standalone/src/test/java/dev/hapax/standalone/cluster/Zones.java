package dev.hapax.standalone.cluster;

import dev.hapax.standalone.fixture.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Two network namespaces with a link between them: this process's own, which it must be free to
 * change, and a remote one. Every program goes on using loopback addresses, and what it sends to a
 * port of the other zone crosses the link.
 */
final class Zones implements AutoCloseable {
  private static final String SET_UP =
      """
      ip link set lo up
      ip address add 10.0.0.%1$d/24 dev %3$s
      ip link set %3$s up
      echo 1 >/proc/sys/net/ipv4/conf/all/route_localnet
      nft -f - <<END
      table ip zones {
        chain leaving { type nat hook output priority -100; ip daddr 127.0.0.1 tcp dport %4$s dnat to 10.0.0.%2$d; }
        chain sending { type nat hook postrouting priority 100; oifname %3$s masquerade; }
        chain arriving { type nat hook prerouting priority -100; iifname %3$s dnat to 127.0.0.1; }
        chain cut { type filter hook prerouting priority -300; }
      }
      END
      """;

  final Shell remote;
  private final Shell local;
  private final Process holder;

  Zones(Path home, List<Integer> remotePorts) throws IOException {
    holder = new ProcessBuilder("unshare", "-n", "sh", "-c", "echo ready && exec cat").start();
    holder.inputReader().readLine();
    local = new Shell(home);
    remote = new Shell(home, List.of("nsenter", "--net", "--target", Long.toString(holder.pid())));
    String ports =
        remotePorts.stream().map(String::valueOf).collect(Collectors.joining(", ", "{ ", " }"));
    local.run("ip link add near type veth peer name far netns " + holder.pid());
    local.run(SET_UP.formatted(1, 2, "near", ports));
    remote.run(SET_UP.formatted(2, 1, "far", "!= " + ports));
  }

  /** Packets vanish, in both directions. */
  void cut() throws IOException {
    local.run("nft add rule ip zones cut iifname near drop");
    remote.run("nft add rule ip zones cut iifname far drop");
  }

  void join() throws IOException {
    local.run("nft flush chain ip zones cut");
    remote.run("nft flush chain ip zones cut");
  }

  @Override
  public void close() {
    holder.destroyForcibly();
  }
}

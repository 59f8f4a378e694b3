package dev.hapax.http;

import com.sun.management.UnixOperatingSystemMXBean;
import io.netty.channel.Channel;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedSet;

/**
 * Keeps the connections of all of a process's HTTP ports well below its limit of open files. At the
 * limit the one that has been idle longest makes way, so idle connections lock nobody out.
 */
final class Connections {
  static final int MAX =
      ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
          ? shareOf(unix.getMaxFileDescriptorCount())
          : 20_000;

  /** Counts each one's running requests. The next may begin before the last one's thread ends. */
  private final Map<Channel, Integer> open = new HashMap<>();

  private final SequencedSet<Channel> idle = new LinkedHashSet<>();

  /** A request takes a few more files than its connection, and the server's own must fit too. */
  private static int shareOf(long files) {
    return Math.clamp(Math.max(files / 8, (files - 2048) / 3), 1, 20_000);
  }

  void opened(Channel channel) {
    Channel surplus;
    synchronized (this) {
      open.put(channel, 0);
      idle.add(channel);
      // The new connection is itself the oldest idle one if all the others are busy.
      surplus = open.size() > MAX ? idle.getFirst() : null;
      if (surplus != null) {
        closed(surplus);
      }
    }
    channel.closeFuture().addListener(_ -> closed(channel));
    if (surplus != null) {
      var _ = surplus.close();
    }
  }

  synchronized void requestBegan(Channel channel) {
    open.computeIfPresent(channel, (_, running) -> running + 1);
    idle.remove(channel);
  }

  synchronized void requestEnded(Channel channel) {
    if (Objects.equals(open.computeIfPresent(channel, (_, running) -> running - 1), 0)) {
      idle.add(channel);
    }
  }

  private synchronized void closed(Channel channel) {
    open.remove(channel);
    idle.remove(channel);
  }
}

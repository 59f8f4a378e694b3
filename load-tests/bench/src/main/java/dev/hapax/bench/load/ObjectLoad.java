package dev.hapax.bench.load;

import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Stores or reads many small objects of seeded random bytes, over a fixed number of connections.
 */
public final class ObjectLoad {
  private static final String NUMBER = "{}";

  /** The CPU is this client's own. */
  public record Cost(Duration wall, Duration cpu, Duration medianRequest) {}

  private record Item(String target, byte[] content) {}

  private interface Request {
    void send(Connection connection, String target, byte[] content) throws IOException;
  }

  private final URI server;
  private final String token;
  private final int connections;
  private final int objectBytes;
  private final List<Item> items = new ArrayList<>();

  /** Makes every object now, so that none of that is timed. */
  public ObjectLoad(String url, String token, long seed, int objects, int bytes, int connections) {
    if (!url.matches("http://[^/]+:[0-9]+/.*") || !url.contains(NUMBER)) {
      throw new IllegalArgumentException("'" + url + "' is not like http://127.0.0.1:8080/key-{}");
    }
    int path = url.indexOf('/', "http://".length());
    this.server = URI.create(url.substring(0, path));
    this.token = token;
    this.connections = connections;
    this.objectBytes = bytes;
    var random = new SplittableRandom(seed);
    for (int i = 0; i < objects; i++) {
      byte[] content = new byte[bytes];
      random.nextBytes(content);
      items.add(new Item(url.substring(path).replace(NUMBER, Integer.toString(i)), content));
    }
  }

  public Cost put() throws IOException, InterruptedException {
    return run(Connection::put);
  }

  /** Fails unless every object is what {@link #put} stores for the same seed. */
  public Cost get() throws IOException, InterruptedException {
    // Reads in the order of the writes would flatter a store that caches their neighbours.
    Collections.shuffle(items, new SplittableRandom(0));
    return run((connection, target, content) -> {
      if (!connection.get(target).equals(ByteBuffer.wrap(content))) {
        throw new IOException(target + " is not what was stored");
      }
    });
  }

  private Cost run(Request request) throws IOException, InterruptedException {
    var next = new AtomicInteger();
    long[] nanos = new long[items.size()];
    Callable<Boolean> worker =
        () -> {
          try (var connection = new Connection(server, token, objectBytes)) {
            for (int i = next.getAndIncrement(); i < items.size(); i = next.getAndIncrement()) {
              long sent = System.nanoTime();
              request.send(connection, items.get(i).target(), items.get(i).content());
              nanos[i] = System.nanoTime() - sent;
            }
            return true;
          } finally {
            next.set(items.size()); // after a failure, the others stop too
          }
        };
    try (ExecutorService threads = Executors.newFixedThreadPool(connections)) {
      Duration cpuBefore = cpuSoFar();
      long start = System.nanoTime();
      for (Future<Boolean> done : threads.invokeAll(Collections.nCopies(connections, worker))) {
        done.get();
      }
      Duration wall = Duration.ofNanos(System.nanoTime() - start);
      Duration cpu = cpuSoFar().minus(cpuBefore);
      Arrays.sort(nanos);
      return new Cost(wall, cpu, Duration.ofNanos(nanos[nanos.length / 2]));
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException failure ? failure : new IOException(e.getCause());
    }
  }

  private static Duration cpuSoFar() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
  }
}

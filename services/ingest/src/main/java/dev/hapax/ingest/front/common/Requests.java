package dev.hapax.ingest.front.common;

import dev.hapax.http.Exchange;
import dev.hapax.messaging.RequestIds;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The requests that a node has running on both ports: it names them, bounds them, and lets them
 * finish before a stop.
 */
public final class Requests {
  public static final String ID_HEADER = "X-Request-Id";

  private static final Logger LOG = LoggerFactory.getLogger(Requests.class);
  private static final Pattern CLIENTS_ID = Pattern.compile("[A-Za-z0-9._:-]{1,64}");
  private static final int MAX_RUNNING = 4096;

  private final AtomicInteger running = new AtomicInteger();
  private final Counter overloads;
  private volatile boolean draining;

  public Requests(MeterRegistry metrics) {
    Gauge.builder("hapax.requests.in.flight", running::get).register(metrics);
    overloads = metrics.counter("hapax.tenant.requests", "tenant", "", "outcome", "overload");
  }

  /** Returns the id, which the client or its proxy may have chosen. */
  public String begin(Exchange exchange) {
    String id =
        exchange
            .header(ID_HEADER)
            .filter(CLIENTS_ID.asMatchPredicate())
            .orElseGet(() -> Bytes.hex(Bytes.of(ThreadLocalRandom.current().nextLong())));
    RequestIds.set(Optional.of(id));
    exchange.setHeader(ID_HEADER, id);
    exchange.closeConnectionIf(this::isDraining);
    exchange.atEnd(running::decrementAndGet);
    LOG.debug("Serving a {} request", exchange.method());
    if (running.incrementAndGet() > MAX_RUNNING) {
      overloads.increment();
      throw new Refusal(
          Reason.NOT_READY, "this node is serving " + MAX_RUNNING + " requests already");
    }
    return id;
  }

  public boolean isDraining() {
    return draining;
  }

  /**
   * Serves on for the delay, in which load balancers learn of the stop, and then until all is done
   * or the limit is up.
   */
  public void drain(Duration delay, Duration limit) {
    draining = true;
    Waiting.pause(delay, "load balancers");
    try {
      Waiting.until(() -> running.get() == 0, limit, "requests to finish");
    } catch (Refusal late) {
      LOG.warn("{} requests are cut off by the stop", running.get());
    }
  }
}

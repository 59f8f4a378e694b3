package dev.hapax.ingest.front.common;

import dev.hapax.http.Traffic;
import dev.hapax.messaging.Time;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.Meter;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.protocol.failure.Reason;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * One tenant on this node: its limits, the requests that it has running, and the traffic that the
 * catalog has yet to hear of.
 */
final class TenantGate implements Traffic {
  /** The bucket's unit, as it cannot fill faster than one in a nanosecond. */
  private static final int KIB = 1024;

  /** Past this, one more transfer would only slow the others until they time out. */
  private static final Duration MAX_BYTE_DEBT = Duration.ofSeconds(4);

  /** A client that ignores Retry-After would otherwise spend the node's processor on refusals. */
  private static final int QUICK_REFUSALS_PER_SECOND = 5;

  private static final Duration SLOW_REFUSAL = Duration.ofSeconds(1);

  private final Time time;
  private final MeterRegistry metrics;
  private final Counter admitted;
  private final Counter bytesIn;
  private final Counter bytesOut;
  private final Allowance quickRefusals;
  private final AtomicLong running = new AtomicLong();
  private final AtomicLong unreportedRequests = new AtomicLong();
  private final AtomicLong unreportedIn = new AtomicLong();
  private final AtomicLong unreportedOut = new AtomicLong();
  private volatile Tenant tenant;
  private volatile Optional<Allowance> requests = Optional.empty();
  private volatile Optional<Allowance> kibibytes = Optional.empty();

  TenantGate(Tenant tenant, Time time, MeterRegistry metrics) {
    this.tenant = tenant;
    this.time = time;
    this.metrics = metrics;
    admitted = outcome(metrics, tenant, "admitted");
    bytesIn = metrics.counter("hapax.tenant.bytes", "tenant", tenant.getName(), "direction", "in");
    bytesOut =
        metrics.counter("hapax.tenant.bytes", "tenant", tenant.getName(), "direction", "out");
    quickRefusals = new Allowance(QUICK_REFUSALS_PER_SECOND, time);
    follow(tenant);
  }

  Tenant tenant() {
    return tenant;
  }

  /** A limit that stays the same keeps what has been taken of it. */
  synchronized void follow(Tenant latest) {
    tenant = latest;
    requests = adjusted(requests, latest.getRequestsPerSecond());
    kibibytes = adjusted(kibibytes, Math.ceilDiv(latest.getBytesPerSecond(), KIB));
  }

  /** Unless it refuses, {@link #leave} must follow. */
  void enter() {
    Tenant limits = tenant;
    long most = limits.hasConcurrentRequests() ? limits.getConcurrentRequests() : Long.MAX_VALUE;
    if (running.getAndUpdate(it -> it < most ? it + 1 : it) >= most) {
      throw refuse(
          "concurrency",
          Reason.RATE_LIMITED,
          "the tenant may have %d requests running at once".formatted(most));
    }
    Optional<Supplier<Refusal>> refusal = findRefusal();
    if (refusal.isPresent()) {
      leave();
      throw refusal.get().get();
    }
    count();
  }

  void leave() {
    running.decrementAndGet();
  }

  /** For a further request in a session that has entered. */
  void pass() {
    findRefusal()
        .ifPresent(refusal -> {
          throw refusal.get();
        });
    count();
  }

  @Override
  public void received(int bytes) {
    bytesIn.increment(bytes);
    unreportedIn.addAndGet(bytes);
    pace(bytes);
  }

  @Override
  public void sending(int bytes) {
    bytesOut.increment(bytes);
    unreportedOut.addAndGet(bytes);
    pace(bytes);
  }

  Meter takeUnreported() {
    return Meter.newBuilder()
        .setRequests(unreportedRequests.getAndSet(0))
        .setBytesIn(unreportedIn.getAndSet(0))
        .setBytesOut(unreportedOut.getAndSet(0))
        .build();
  }

  static Counter outcome(MeterRegistry metrics, Tenant tenant, String outcome) {
    return metrics.counter("hapax.tenant.requests", "tenant", tenant.getName(), "outcome", outcome);
  }

  /** Making the refusal may take a while, during which it should hold no place. */
  private Optional<Supplier<Refusal>> findRefusal() {
    Tenant limits = tenant;
    if (limits.getSuspended()) {
      return Optional.of(() -> refuse("suspended", Reason.SUSPENDED, "the tenant is suspended"));
    }
    if (kibibytes.filter(it -> it.debt().compareTo(MAX_BYTE_DEBT) > 0).isPresent()) {
      return Optional.of(() ->
          refuse(
              "rate",
              Reason.RATE_LIMITED,
              "the tenant may move %d bytes a second".formatted(limits.getBytesPerSecond())));
    }
    if (requests.filter(it -> !it.tryTakeOne()).isPresent()) {
      return Optional.of(() ->
          refuse(
              "rate",
              Reason.RATE_LIMITED,
              "the tenant may make %d requests a second".formatted(limits.getRequestsPerSecond())));
    }
    return Optional.empty();
  }

  private Refusal refuse(String outcome, Reason reason, String why) {
    outcome(metrics, tenant, outcome).increment();
    if (!quickRefusals.tryTakeOne()) {
      time.pause(SLOW_REFUSAL);
    }
    return new Refusal(reason, why);
  }

  private void count() {
    admitted.increment();
    unreportedRequests.incrementAndGet();
  }

  private void pace(int bytes) {
    if (bytes > 0) {
      kibibytes
          .map(it -> it.take(Math.ceilDiv(bytes, KIB)))
          .filter(Duration::isPositive)
          .ifPresent(time::pause);
    }
  }

  private Optional<Allowance> adjusted(Optional<Allowance> old, long perSecond) {
    return perSecond == 0
        ? Optional.empty()
        : old.filter(it -> it.perSecond() == perSecond)
            .or(() -> Optional.of(new Allowance(perSecond, time)));
  }
}

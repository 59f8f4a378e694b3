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
import org.jspecify.annotations.Nullable;

/**
 * One tenant on this node: its limits, the requests that it has running, and the traffic that the
 * catalog has yet to hear of.
 */
final class TenantGate implements Traffic {
  /** Bytes are counted in KiB, since a bucket gains at most one token a nanosecond. */
  private static final int KIB = 1024;

  /** Past this limit, one more transfer would only slow the others until they time out. */
  private static final Duration MAX_BYTE_DEBT = Duration.ofSeconds(4);

  /** A client that ignores Retry-After would otherwise spend the node's processor on refusals. */
  private static final int QUICK_REFUSALS_PER_SECOND = 5;

  private static final Duration SLOW_REFUSAL = Duration.ofSeconds(1);

  private record Denial(String outcome, Reason reason, String why) {}

  private final Time time;
  private final MeterRegistry metrics;
  private final Counter admitted;
  private final Counter bytesIn;
  private final Counter bytesOut;
  private final TokenBucket quickRefusals;
  private final AtomicLong running = new AtomicLong();
  private final AtomicLong unreportedRequests = new AtomicLong();
  private final AtomicLong unreportedIn = new AtomicLong();
  private final AtomicLong unreportedOut = new AtomicLong();
  private volatile Tenant tenant;
  private volatile Optional<TokenBucket> requests = Optional.empty();
  private volatile Optional<TokenBucket> kibibytes = Optional.empty();

  TenantGate(Tenant tenant, Time time, MeterRegistry metrics) {
    this.tenant = tenant;
    this.time = time;
    this.metrics = metrics;
    admitted = outcome(metrics, tenant, "admitted");
    bytesIn = metrics.counter("hapax.tenant.bytes", "tenant", tenant.getName(), "direction", "in");
    bytesOut =
        metrics.counter("hapax.tenant.bytes", "tenant", tenant.getName(), "direction", "out");
    quickRefusals = new TokenBucket(QUICK_REFUSALS_PER_SECOND, time);
    update(tenant);
  }

  Tenant tenant() {
    return tenant;
  }

  /** A limit that stays the same keeps what has been taken of it. */
  synchronized void update(Tenant latest) {
    tenant = latest;
    requests = adjusted(requests, latest.getRequestsPerSecond());
    kibibytes = adjusted(kibibytes, Math.ceilDiv(latest.getBytesPerSecond(), KIB));
  }

  /** Admits a request. Unless this throws, the caller must call {@link #leave}. */
  void enter() {
    Tenant limits = tenant;
    long most = limits.hasConcurrentRequests() ? limits.getConcurrentRequests() : Long.MAX_VALUE;
    if (running.getAndUpdate(it -> it < most ? it + 1 : it) >= most) {
      String why = "the tenant may have %d requests running at once".formatted(most);
      throw refuse(new Denial("concurrency", Reason.RATE_LIMITED, why));
    }
    Denial denial = findDenial();
    if (denial != null) {
      // A refusal may pause, and should not count as a running request meanwhile.
      leave();
      throw refuse(denial);
    }
    count();
  }

  void leave() {
    running.decrementAndGet();
  }

  /** Admits one more request within a session that has entered. */
  void pass() {
    Denial denial = findDenial();
    if (denial != null) {
      throw refuse(denial);
    }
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

  private @Nullable Denial findDenial() {
    Tenant limits = tenant;
    if (limits.getSuspended()) {
      return new Denial("suspended", Reason.SUSPENDED, "the tenant is suspended");
    } else if (kibibytes.filter(it -> it.debt().compareTo(MAX_BYTE_DEBT) > 0).isPresent()) {
      String why = "the tenant may move %d bytes a second".formatted(limits.getBytesPerSecond());
      return new Denial("rate", Reason.RATE_LIMITED, why);
    } else if (requests.filter(it -> !it.tryTakeOne()).isPresent()) {
      String why = "the tenant may make " + limits.getRequestsPerSecond() + " requests a second";
      return new Denial("rate", Reason.RATE_LIMITED, why);
    }
    return null;
  }

  private Refusal refuse(Denial denial) {
    outcome(metrics, tenant, denial.outcome()).increment();
    if (!quickRefusals.tryTakeOne()) {
      time.pause(SLOW_REFUSAL);
    }
    return new Refusal(denial.reason(), denial.why());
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

  private Optional<TokenBucket> adjusted(Optional<TokenBucket> old, long perSecond) {
    return perSecond == 0
        ? Optional.empty()
        : old.filter(it -> it.perSecond() == perSecond)
            .or(() -> Optional.of(new TokenBucket(perSecond, time)));
  }
}

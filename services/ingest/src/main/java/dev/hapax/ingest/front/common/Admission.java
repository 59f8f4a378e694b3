package dev.hapax.ingest.front.common;

import com.google.protobuf.ByteString;
import dev.hapax.cluster.CatalogClient;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.Route;
import dev.hapax.http.Exchange;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.messaging.Time;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.Meter;
import dev.hapax.protocol.catalog.Tenant;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Gatherers;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds each tenant's requests to its limits, and reports their traffic to the catalog. */
public final class Admission {
  private static final Logger LOG = LoggerFactory.getLogger(Admission.class);

  private static final Duration READ_AGAIN_AFTER = Duration.ofSeconds(2);

  /** A change of limits, or a suspension, takes at most this long to reach the other nodes. */
  private static final Duration TRUSTED_FOR = Duration.ofSeconds(5);

  private static final int TENANTS_PER_REPORT = 1000;

  private record CachedTenant(TenantGate gate, AtomicLong readNanos, ReentrantLock reading) {}

  private final CatalogClient catalog;
  private final Time time;
  private final MeterRegistry metrics;
  private final Map<ByteString, CachedTenant> tenants = new ConcurrentHashMap<>();
  private final ReentrantLock reporting = new ReentrantLock();

  public Admission(Cluster cluster, CatalogClient catalog, MeterRegistry metrics) {
    this.catalog = catalog;
    time = cluster.time();
    this.metrics = metrics;
  }

  /** Admits a request whose caller has been authenticated, or refuses it. */
  public void admit(Exchange exchange, Caller caller) {
    exchange.note("actor", caller.actor());
    TenantGate gate = gateOf(caller);
    exchange.note("tenant", gate.tenant().getName());
    gate.enter();
    exchange.atEnd(gate::leave);
    exchange.watch(gate);
  }

  /** Admits one more request within a session that has been admitted. */
  public void admitNext(Caller caller) {
    gateOf(caller).pass();
  }

  /** Returns the tenant's record, which may be up to five seconds old. */
  public Tenant tenantOf(Caller caller) {
    return gateOf(caller).tenant();
  }

  /** Applies at once a change that this node has made. */
  public void update(Tenant tenant) {
    Optional.ofNullable(tenants.get(tenant.getId()))
        .ifPresent(it -> {
          it.readNanos().set(time.nanos());
          it.gate().update(tenant);
        });
  }

  /** Reports the traffic. A failed report may have arrived, so it is never sent again. */
  public void report() {
    reporting.lock();
    try {
      Map<Integer, CatalogCommand.AddTraffic.Builder> byPartition = new TreeMap<>();
      tenants.forEach((id, cached) -> {
        Meter traffic = cached.gate().takeUnreported();
        if (!traffic.equals(Meter.getDefaultInstance())) {
          byPartition
              .computeIfAbsent(
                  catalog.partitionOf(Route.of(cached.gate().tenant().getName())),
                  _ -> CatalogCommand.AddTraffic.newBuilder())
              .addEntriesBuilder()
              .setTenantId(id)
              .setTraffic(traffic);
        }
      });
      byPartition.forEach((partition, all) ->
          all.getEntriesList().stream()
              .gather(Gatherers.windowFixed(TENANTS_PER_REPORT))
              .forEach(some -> send(partition, some)));
    } finally {
      reporting.unlock();
    }
  }

  private void send(int partition, List<CatalogCommand.AddTraffic.Entry> entries) {
    try {
      catalog.run(
          new Route(partition),
          CatalogCommand.newBuilder()
              .setAddTraffic(CatalogCommand.AddTraffic.newBuilder().addAllEntries(entries)));
    } catch (Refusal refusal) {
      LOG.warn(
          "The last traffic of {} tenants may not have been counted: {}",
          entries.size(),
          refusal.getMessage());
    }
  }

  /** Refreshes stale limits in one request, while the others use them until they are too old. */
  private TenantGate gateOf(Caller caller) {
    CachedTenant cached = tenants.get(caller.tenantId());
    long now = time.nanos();
    if (cached == null) {
      Tenant tenant = read(caller);
      return tenants
          .computeIfAbsent(
              caller.tenantId(),
              _ ->
                  new CachedTenant(
                      new TenantGate(tenant, time, metrics),
                      new AtomicLong(now),
                      new ReentrantLock()))
          .gate();
    }
    long age = now - cached.readNanos().get();
    if (age > READ_AGAIN_AFTER.toNanos() && cached.reading().tryLock()) {
      try {
        readAgain(caller, cached, now);
      } finally {
        cached.reading().unlock();
      }
    } else if (age > TRUSTED_FOR.toNanos()) {
      readAgain(caller, cached, now);
    }
    return cached.gate();
  }

  private void readAgain(Caller caller, CachedTenant cached, long now) {
    Tenant tenant = read(caller);
    // An answer that was overtaken must not undo a later one.
    if (cached.readNanos().getAndAccumulate(now, (old, own) -> own - old > 0 ? own : old) - now
        <= 0) {
      cached.gate().update(tenant);
    }
  }

  private Tenant read(Caller caller) {
    return catalog
        .query(caller.route(), CatalogQuery.newBuilder().setUsage(caller.tenantId()))
        .getTenant();
  }
}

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

  /** So a change of limits, or a suspension, takes at most this long to reach the other nodes. */
  private static final Duration TRUSTED_FOR = Duration.ofSeconds(5);

  private static final int TENANTS_PER_REPORT = 1000;

  private record Known(TenantGate gate, AtomicLong readNanos, ReentrantLock reading) {}

  private final CatalogClient catalog;
  private final Time time;
  private final MeterRegistry metrics;
  private final Map<ByteString, Known> tenants = new ConcurrentHashMap<>();
  private final ReentrantLock reporting = new ReentrantLock();

  public Admission(Cluster cluster, CatalogClient catalog, MeterRegistry metrics) {
    this.catalog = catalog;
    time = cluster.time();
    this.metrics = metrics;
  }

  /** For a request whose caller has been proven. */
  public void admit(Exchange exchange, Caller caller) {
    exchange.note("actor", caller.actor());
    TenantGate gate = gateOf(caller);
    exchange.note("tenant", gate.tenant().getName());
    gate.enter();
    exchange.atEnd(gate::leave);
    exchange.watch(gate);
  }

  /** For each request within a session that has been admitted. */
  public void admitNext(Caller caller) {
    gateOf(caller).pass();
  }

  /** As it was up to five seconds ago. */
  public Tenant tenantOf(Caller caller) {
    return gateOf(caller).tenant();
  }

  /** After a change that this node has made. */
  public void follow(Tenant tenant) {
    Optional.ofNullable(tenants.get(tenant.getId()))
        .ifPresent(it -> {
          it.readNanos().set(time.nanos());
          it.gate().follow(tenant);
        });
  }

  /**
   * Traffic whose report fails is not sent again, since it may have arrived: a tenant is never
   * billed twice.
   */
  public void report() {
    reporting.lock();
    try {
      Map<Integer, CatalogCommand.AddTraffic.Builder> byPartition = new TreeMap<>();
      tenants.forEach((id, known) -> {
        Meter traffic = known.gate().takeUnreported();
        if (!traffic.equals(Meter.getDefaultInstance())) {
          byPartition
              .computeIfAbsent(
                  catalog.partitionOf(Route.of(known.gate().tenant().getName())),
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

  /**
   * One request reads the limits again when they are due. The others go by the old ones, unless
   * those are too old.
   */
  private TenantGate gateOf(Caller caller) {
    Known known = tenants.get(caller.tenantId());
    long now = time.nanos();
    if (known == null) {
      Tenant tenant = read(caller);
      return tenants
          .computeIfAbsent(
              caller.tenantId(),
              _ ->
                  new Known(
                      new TenantGate(tenant, time, metrics),
                      new AtomicLong(now),
                      new ReentrantLock()))
          .gate();
    }
    long age = now - known.readNanos().get();
    if (age > READ_AGAIN_AFTER.toNanos() && known.reading().tryLock()) {
      try {
        readAgain(caller, known, now);
      } finally {
        known.reading().unlock();
      }
    } else if (age > TRUSTED_FOR.toNanos()) {
      readAgain(caller, known, now);
    }
    return known.gate();
  }

  private void readAgain(Caller caller, Known known, long now) {
    Tenant tenant = read(caller);
    // An answer that was overtaken must not undo a later one.
    if (known.readNanos().getAndAccumulate(now, (old, own) -> own - old > 0 ? own : old) - now
        <= 0) {
      known.gate().follow(tenant);
    }
  }

  private Tenant read(Caller caller) {
    return catalog
        .query(caller.route(), CatalogQuery.newBuilder().setUsage(caller.tenantId()))
        .getTenant();
  }
}

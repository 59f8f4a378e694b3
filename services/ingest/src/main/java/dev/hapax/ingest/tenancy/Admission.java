package dev.hapax.ingest.tenancy;

import java.util.concurrent.atomic.AtomicLong;
import com.google.protobuf.ByteString;
import dev.hapax.ingest.auth.Caller;
import dev.hapax.ingest.cluster.CatalogClient;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.ingest.cluster.Cluster;
import java.util.concurrent.ConcurrentHashMap;
import java.time.Duration;
import dev.hapax.http.Exchange;
import java.util.stream.Gatherers;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import java.util.Map;
import dev.hapax.protocol.catalog.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import dev.hapax.protocol.Refusal;
import dev.hapax.ingest.cluster.Route;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.messaging.Time;
import java.util.TreeMap;

/** Holds each tenant's requests to its limits, and reports their traffic to the catalog. */
public final class Admission {
  private static final Logger LOG = LoggerFactory.getLogger(Admission.class);

  /** So a change of limits, or a suspension, takes this long to reach the other nodes. */
  private static final Duration REMEMBERED_FOR = Duration.ofSeconds(2);

  private static final int TENANTS_PER_REPORT = 1000;

  private record Known(TenantGate gate, AtomicLong readNanos) {}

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

  /** After a change that this node has made. */
  void follow(Tenant tenant) {
    Optional.ofNullable(tenants.get(tenant.getId())).ifPresent(it -> it.gate().follow(tenant));
  }

  /** Traffic whose report fails is not sent again, since it may have arrived: a tenant is never billed twice. */
  public void report() {
    reporting.lock();
    try {
      Map<Integer, CatalogCommand.AddTraffic.Builder> byPartition = new TreeMap<>();
      tenants.forEach((id, known) -> {
        Meter traffic = known.gate().takeUnreported();
        if (!traffic.equals(Meter.getDefaultInstance())) {
          byPartition.computeIfAbsent(catalog.partitionOf(Route.of(known.gate().tenant().getName())), _ -> CatalogCommand.AddTraffic.newBuilder())
              .addEntriesBuilder().setTenantId(id).setTraffic(traffic);
        }
      });
      byPartition.forEach((partition, all) ->
          all.getEntriesList().stream().gather(Gatherers.windowFixed(TENANTS_PER_REPORT)).forEach(some -> send(partition, some)));
    } finally {
      reporting.unlock();
    }
  }

  private void send(int partition, List<CatalogCommand.AddTraffic.Entry> entries) {
    try {
      catalog.run(new Route(partition), CatalogCommand.newBuilder().setAddTraffic(CatalogCommand.AddTraffic.newBuilder().addAllEntries(entries)));
    } catch (Refusal refusal) {
      LOG.warn("The last traffic of {} tenants may not have been counted: {}", entries.size(), refusal.getMessage());
    }
  }

  /** One request reads the limits again when they are due, while the others go by the old ones. */
  private TenantGate gateOf(Caller caller) {
    Known known = tenants.get(caller.tenantId());
    if (known == null) {
      Tenant tenant = read(caller);
      return tenants.computeIfAbsent(caller.tenantId(), _ -> new Known(new TenantGate(tenant, time, metrics), new AtomicLong(time.nanos()))).gate();
    }
    long readAt = known.readNanos().get();
    if (time.nanos() - readAt > REMEMBERED_FOR.toNanos() && known.readNanos().compareAndSet(readAt, time.nanos())) {
      known.gate().follow(read(caller));
    }
    return known.gate();
  }

  private Tenant read(Caller caller) {
    return catalog.query(caller.route(), CatalogQuery.newBuilder().setUsage(caller.tenantId())).getTenant();
  }
}

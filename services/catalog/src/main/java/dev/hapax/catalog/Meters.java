package dev.hapax.catalog;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.Meter;
import dev.hapax.protocol.catalog.Usage;

/**
 * What tenants have used, for billing. The meters are never reset: a period's use is the difference
 * of two readings. Hours are those of the cluster's steady clock, so no step of a date is billed.
 */
final class Meters {
  private static final double MILLIS_PER_HOUR = 3_600_000;

  /**
   * This spares a busy tenant a write for each object. A change may count from this much earlier.
   */
  private static final long RESOLUTION_MILLIS = 1000;

  private Meters() {}

  /** A clock that is behind another node's adds nothing, so no time counts twice. */
  static Meter read(StateView state, ByteString tenantId, long steadyMillis) {
    Meter meter = stored(state, tenantId);
    if (steadyMillis <= meter.getCountedMillis()) {
      return meter;
    }
    Usage usage = CatalogTables.usage(state, tenantId);
    double hours =
        meter.getCountedMillis() == 0
            ? 0
            : (steadyMillis - meter.getCountedMillis()) / MILLIS_PER_HOUR;
    return meter.toBuilder()
        .setByteHours(
            meter.getByteHours()
                + hours * (double) (usage.getLogicalBytes() + usage.getPartBytes()))
        .setCountedMillis(steadyMillis)
        .build();
  }

  /** Brings the meter up to date. The caller must do this before the tenant's bytes change. */
  static void advance(State state, ByteString tenantId, long steadyMillis) {
    if (steadyMillis - stored(state, tenantId).getCountedMillis() >= RESOLUTION_MILLIS
        && exists(state, tenantId)) {
      CatalogTables.METERS.put(state, tenantId, read(state, tenantId, steadyMillis));
    }
  }

  static void add(State state, CatalogCommand.AddTraffic command) {
    for (CatalogCommand.AddTraffic.Entry entry : command.getEntriesList()) {
      if (exists(state, entry.getTenantId())) {
        Meter meter = stored(state, entry.getTenantId());
        Meter more = entry.getTraffic();
        CatalogTables.METERS.put(
            state,
            entry.getTenantId(),
            meter.toBuilder()
                .setRequests(meter.getRequests() + more.getRequests())
                .setBytesIn(meter.getBytesIn() + more.getBytesIn())
                .setBytesOut(meter.getBytesOut() + more.getBytesOut())
                .build());
      }
    }
  }

  private static Meter stored(StateView state, ByteString tenantId) {
    return CatalogTables.METERS.find(state, tenantId).orElse(Meter.getDefaultInstance());
  }

  private static boolean exists(StateView state, ByteString tenantId) {
    return CatalogTables.TENANTS.find(state, tenantId).isPresent();
  }
}

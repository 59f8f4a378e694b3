package dev.hapax.simulation;

import dev.hapax.cluster.Route;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.catalog.Tenant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The model of one tenant. It has one bucket. */
final class TenantModel {
  static final String BUCKET = "bucket";

  enum Status {
    ACTIVE,
    BEING_REMOVED,
    REMOVED
  }

  final Tenant tenant;
  final List<KeyHistory> keys;

  /** For the checks' own uploads. */
  final KeyHistory spare;

  Status status = Status.ACTIVE;

  TenantModel(Tenant tenant, int keyCount, LogicalClock ticks) {
    this.tenant = tenant;
    keys =
        IntStream.range(0, keyCount)
            .mapToObj(number -> new KeyHistory(this, "key-" + number, ticks))
            .toList();
    spare = new KeyHistory(this, "spare", ticks);
  }

  String name() {
    return tenant.getName();
  }

  Caller caller() {
    return new Caller(tenant.getId(), Route.of(name()), "", Scope.getDefaultInstance());
  }

  boolean isActive() {
    return status == Status.ACTIVE;
  }

  List<KeyHistory> allKeys() {
    return Stream.concat(keys.stream(), Stream.of(spare)).toList();
  }
}

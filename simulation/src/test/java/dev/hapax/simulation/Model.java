package dev.hapax.simulation;

import dev.hapax.protocol.catalog.Zone;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the store should hold, in plain objects. */
final class Model {
  final LogicalClock ticks = new LogicalClock();
  final List<Zone> zones = new ArrayList<>();
  final List<TenantModel> accounts = new ArrayList<>();

  /** By checkpoint: what each key may have held when its partition's snapshot opened. */
  private final Map<Long, Map<KeyHistory, List<Write>>> snapshots = new HashMap<>();

  List<TenantModel> activeAccounts() {
    return accounts.stream().filter(TenantModel::isActive).toList();
  }

  List<KeyHistory> activeKeys() {
    return activeAccounts().stream().flatMap(account -> account.allKeys().stream()).toList();
  }

  void noteSnapshot(long number, TenantModel account) {
    account
        .allKeys()
        .forEach(key ->
            snapshots.computeIfAbsent(number, _ -> new HashMap<>()).put(key, key.visibleNow()));
  }

  List<Write> asOf(long checkpoint, KeyHistory key) {
    return snapshots.get(checkpoint).get(key);
  }

  void revertTo(long checkpoint) {
    activeKeys().forEach(key -> key.revertTo(asOf(checkpoint, key)));
  }
}

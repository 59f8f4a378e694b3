package dev.hapax.simulation;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.dedup.shard.ShardTables;
import dev.hapax.messaging.state.StateView;
import dev.hapax.messaging.state.Table;
import dev.hapax.protocol.catalog.Usage;
import dev.hapax.protocol.shard.ShardStats;
import dev.hapax.simulation.world.LogFault;
import dev.hapax.simulation.world.SimulatedLog;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Checks on a quiet cluster that nothing is lost, handed out stale, or leaked. */
record FinalChecks(Testbed testbed) {
  void run() {
    testbed.reader.readAll();
    uploadEverythingAgain();
    testbed.model.activeKeys().forEach(testbed.writer::delete);
    testbed.operator.collectThoroughly();
    requireEmptyShards();
    requireEmptyCatalog();
    testbed.run.tally.add(Event.CATALOG_REPLAY, testbed.deployment.catalog.replayedAfterReply());
    testbed.run.tally.add(Event.SHARD_REPLAY, testbed.deployment.shards.replayedAfterReply());
    for (SimulatedLog log : testbed.deployment.logs()) {
      Run.check(log.machineFailures().isEmpty(), "a machine threw %s", log.machineFailures());
      Arrays.stream(LogFault.values())
          .forEach(fault -> testbed.run.tally.add(Event.LOG_FAULT, log.faults().count(fault)));
    }
  }

  /** Only this shows an index or top-k entry that points at what has been collected. */
  private void uploadEverythingAgain() {
    Set<String> zones = new HashSet<>();
    for (TenantModel account : testbed.model.activeAccounts()) {
      if (zones.add(account.tenant.getZone())) {
        for (ByteString bytes : testbed.pool.all()) {
          testbed.writer.put(account.spare, bytes, /* stalls= */ false);
          testbed.operator.destageAll();
          testbed.reader.read(account.spare);
        }
      }
    }
  }

  private void requireEmptyShards() {
    for (int shard = 0; shard < testbed.deployment.shards.partitions(); shard++) {
      StateView state = testbed.deployment.shards.committed(shard);
      ShardStats stats = ShardTables.stats(state);
      Run.check(
          stats.equals(ShardStats.getDefaultInstance()), "shard %d still counts %s", shard, stats);
      // Containers, damaged segments, index entries, locations and surplus.
      for (String table : List.of("c", "d", "i", "l", "u")) {
        ByteString prefix = ByteString.copyFromUtf8(table);
        state.scan(
            prefix,
            Table.prefixEnd(prefix),
            (_, _) -> {
              throw new AssertionError("a shard still has a record in the table " + table);
            });
      }
    }
    List<String> left =
        testbed.deployment.disk.files().stream()
            .filter(file -> file.contains(BlobNames.CONTAINERS))
            .toList();
    Run.check(left.isEmpty(), "the blob store still has %s", left);
  }

  private void requireEmptyCatalog() {
    for (Usage usage : testbed.deployment.askAnyNode(node -> node.catalog.usage())) {
      Run.check(
          usage.toBuilder().clearBuckets().build().equals(Usage.getDefaultInstance()),
          "the catalog still counts %s",
          usage);
    }
  }
}

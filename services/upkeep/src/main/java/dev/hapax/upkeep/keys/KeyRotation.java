package dev.hapax.upkeep.keys;

import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.Route;
import dev.hapax.cluster.ShardLayout;
import dev.hapax.cluster.upkeep.CollectionPolicy;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.protocol.catalog.Zone;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.jobs.Job;
import dev.hapax.protocol.keymgr.KeymgrReply;
import dev.hapax.protocol.shard.DataKey;
import dev.hapax.protocol.shard.ShardCommand;
import dev.hapax.protocol.shard.ShardTask;
import dev.hapax.upkeep.collection.Collector;
import dev.hapax.upkeep.jobs.JobRunner;
import dev.hapax.upkeep.jobs.ShardPasses;
import java.util.concurrent.atomic.AtomicLong;

/** Rotates the root, tenant and data keys while the cluster serves, and retires old data keys. */
public final class KeyRotation {
  private final Cluster cluster;
  private final ShardPasses passes;
  private final Collector collector;

  public KeyRotation(Cluster cluster, Collector collector) {
    this.cluster = cluster;
    passes = new ShardPasses(cluster);
    this.collector = collector;
  }

  /** Rewraps every zone's and tenant's key. No stored data changes. */
  public JobRunner.Work rotateRoot() {
    return new JobRunner.Work(
        Job.Kind.ROTATE_ROOT,
        0,
        progress -> {
          progress.phase("rewrap", 0);
          KeymgrReply reply = cluster.keymgr().rotateRoot(true);
          while (!reply.getDone()) {
            reply = progress.step(() -> cluster.keymgr().rotateRoot(false));
            progress.advance(reply.getRewrapped());
            progress.add("keysRewrapped", reply.getRewrapped());
          }
        });
  }

  /** Returns the version of the key that recipes are encrypted under from now on. */
  public int rotate(Tenant tenant) {
    int keyVersion = cluster.keymgr().rotateTenant(tenant.getId());
    cluster
        .catalog()
        .run(
            Route.of(tenant.getName()),
            CatalogCommand.newBuilder()
                .setRequireTenantKey(
                    CatalogCommand.RequireTenantKey.newBuilder()
                        .setTenantId(tenant.getId())
                        .setKeyVersion(keyVersion)));
    return keyVersion;
  }

  /** Returns the version of the key that segments are encrypted under from now on. */
  public int rotate(Zone zone) {
    return require(zone, cluster.keymgr().rotateZone(zone.getId())).getVersion();
  }

  /** Runs a cycle that rewrites what is under the zone's older data keys, and destroys those. */
  public JobRunner.Work reencrypt(Zone zone, CollectionPolicy policy) {
    return new JobRunner.Work(
        Job.Kind.REENCRYPT,
        policy.bytesPerSecond(),
        progress -> {
          ShardLayout layout = cluster.shards().refreshLayout();
          DataKey latest = require(zone, cluster.keymgr().dataKeyOf(zone.getId()));
          Refusal.require(
              latest.getVersion() > 0, "the zone has only its first data key; rotate that first");
          collector.collect(policy, latest, progress);
          progress.phase("retire", 0);
          var left = new AtomicLong();
          passes.runOnAllShards(
              ShardTask.newBuilder().setCountUnderOlderKeys(latest).build(),
              progress,
              it -> left.addAndGet(it.result().getContainersFound()));
          if (left.get() > 0) {
            throw new Refusal(
                Reason.CONFLICT,
                "the old keys are kept, because "
                    + left
                    + " containers still need them; run a scrub, repair or delete what it names, and try again");
          }
          if (!cluster.shards().refreshLayout().equals(layout)) {
            throw Refusal.outdated(
                "the old keys are kept, because the shards were split meanwhile");
          }
          cluster.keymgr().retireDataKeys(zone.getId(), latest.getVersion());
          progress.add("retiredBelow", latest.getVersion());
        });
  }

  /**
   * The shards refuse older segments from here on, which is how every ingest node learns of the
   * key.
   */
  private DataKey require(Zone zone, int keyVersion) {
    DataKey key = DataKey.newBuilder().setZoneId(zone.getId()).setVersion(keyVersion).build();
    cluster.shards().runEverywhere(ShardCommand.newBuilder().setRequireDataKey(key));
    return key;
  }
}

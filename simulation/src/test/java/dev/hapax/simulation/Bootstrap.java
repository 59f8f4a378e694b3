package dev.hapax.simulation;

import dev.hapax.cluster.Route;
import dev.hapax.protocol.PrivacySettings;
import dev.hapax.protocol.StorageSettings;
import dev.hapax.protocol.calls.CreateZone;
import dev.hapax.protocol.catalog.Bucket;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.protocol.catalog.Zone;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.keys.Privacy;
import java.time.Duration;
import java.util.List;

/**
 * Makes the root key, an exact zone and one of another policy, the tenants and a first checkpoint.
 */
final class Bootstrap {
  private Bootstrap() {}

  static void run(Testbed testbed) {
    Run run = testbed.run;
    testbed.deployment.keymgr.initialise();
    testbed.deployment.onAnyNode(node -> {
      Run.check(node.restorer.establishOrWait(), "a new cluster waits for a restore");
      for (Privacy privacy : List.of(exact(run), other(run))) {
        boolean alwaysWrite = run.oneIn(8);
        Privacy.Builder settings =
            privacy.toBuilder()
                .setDummyPercent(run.oneIn(4) ? 50 : 0)
                .setAlwaysWrite(alwaysWrite)
                .setTrustedTenants(!alwaysWrite && run.oneIn(3));
        String name = privacy.hasExact() ? "exact" : "other";
        testbed.model.zones.add(
            node.accounts.createZone(
                CreateZone.newBuilder()
                    .setName(name)
                    .setPrivacy(settings)
                    .setStorage(StorageSettings.defaults())
                    .build()));
      }
      for (int number = 0; number < run.setup.tenants(); number++) {
        Zone zone = testbed.model.zones.get(run.random.nextInt(2));
        Tenant tenant = addTenant(node, "tenant-" + number, zone);
        testbed.model.accounts.add(
            new TenantModel(tenant, run.setup.keysPerTenant(), testbed.model.ticks));
      }
    });
    testbed.operator.checkpoint();
  }

  private static Privacy exact(Run run) {
    return run.oneIn(2) ? PrivacySettings.exact() : PrivacySettings.exact(200, 1);
  }

  private static Privacy other(Run run) {
    int threshold = run.pick(List.of(1, 3, 15));
    int counters = run.pick(List.of(100, 3000));
    return run.pick(
        List.of(
            PrivacySettings.epoch(
                run.pick(List.of(150, 1_000_000)), Duration.ofDays(1).toSeconds()),
            PrivacySettings.estimated(threshold, counters),
            PrivacySettings.epochExact(threshold, counters),
            PrivacySettings.tuned(1.5, counters)));
  }

  static Tenant addTenant(IngestNode node, String name, Zone zone) {
    node.accounts.createTenant(name, zone.getName(), Tenant.getDefaultInstance());
    Tenant tenant = node.accounts.tenant(name);
    CatalogCommand.CreateBucket.Builder bucket =
        CatalogCommand.CreateBucket.newBuilder()
            .setTenantId(tenant.getId())
            .setBucket(Bucket.newBuilder().setName(TenantModel.BUCKET).setMode(Mode.GATEWAY));
    node.catalog.run(Route.of(name), CatalogCommand.newBuilder().setCreateBucket(bucket));
    return tenant;
  }
}

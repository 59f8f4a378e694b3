package dev.hapax.standalone.simulation;

import com.google.protobuf.ByteString;
import dev.hapax.ingest.cluster.Route;
import dev.hapax.protocol.catalog.Bucket;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.protocol.catalog.Zone;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.keys.Privacy;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Makes the root key, an exact and an epoch zone, the tenants and a first checkpoint. */
final class Founding {
  private Founding() {}

  static void found(Cast cast) {
    Run run = cast.run;
    cast.deployment.keymgr.initialise();
    cast.deployment.onAnyNode(node -> {
      Run.check(node.restorer.establishOrWait(), "a new cluster waits for a restore");
      Privacy exact = Privacy.newBuilder().setExact(Privacy.Exact.getDefaultInstance()).build();
      Privacy.Epoch.Builder epoch =
          Privacy.Epoch.newBuilder()
              .setChunks(run.pick(List.of(150, 1_000_000)))
              .setSeconds(Duration.ofDays(1).toSeconds());
      cast.model.zones.add(node.accounts.createZone("exact", exact, ByteString.EMPTY));
      cast.model.zones.add(
          node.accounts.createZone(
              "epoch", Privacy.newBuilder().setEpoch(epoch).build(), ByteString.EMPTY));
      for (int number = 0; number < run.setup.tenants(); number++) {
        Zone zone = cast.model.zones.get(run.oneIn(3) ? 1 : 0);
        Tenant tenant = addTenant(node, "tenant-" + number, zone);
        cast.model.accounts.add(new Account(tenant, run.setup.keysPerTenant(), cast.model.ticks));
      }
    });
    cast.operator.checkpoint();
  }

  private static Tenant addTenant(IngestNode node, String name, Zone zone) {
    node.accounts.createTenant(name, zone.getName(), Optional.empty());
    Tenant tenant = node.accounts.tenant(name);
    CatalogCommand.CreateBucket.Builder bucket =
        CatalogCommand.CreateBucket.newBuilder()
            .setTenantId(tenant.getId())
            .setBucket(Bucket.newBuilder().setName(Account.BUCKET).setMode(Mode.GATEWAY));
    node.catalog.run(Route.of(name), CatalogCommand.newBuilder().setCreateBucket(bucket));
    return tenant;
  }
}

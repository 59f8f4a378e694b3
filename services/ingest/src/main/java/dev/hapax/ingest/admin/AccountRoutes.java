package dev.hapax.ingest.admin;

import com.google.protobuf.ByteString;
import dev.hapax.ingest.cluster.ShardClient;
import dev.hapax.ingest.http.Exchange;
import dev.hapax.ingest.http.JsonObject;
import dev.hapax.ingest.http.Router;
import dev.hapax.ingest.jobs.JobAnswers;
import dev.hapax.messaging.CommandSender;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.Zone;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.shard.ShardCommand;
import dev.hapax.protocol.shard.ShardQuery;
import dev.hapax.protocol.shard.ShardReply;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** The operator's routes for zones and tenants. */
public final class AccountRoutes implements Router.Routes {
  private static final Duration DROP_TIMEOUT = Duration.ofHours(1);

  /** An Ed25519 key in its X.509 encoding. */
  private static final int SIGNER_BYTES = 44;

  record ZoneSummary(String name, String id, Map<String, Object> privacy) {}

  /** The epochs are by shard: each counts its own. */
  record Rotation(String zone, String state, List<Integer> epochs) {}

  private final Accounts accounts;
  private final ShardClient shards;

  public AccountRoutes(Accounts accounts, ShardClient shards) {
    this.accounts = accounts;
    this.shards = shards;
  }

  @Override
  public void addTo(Router router) {
    router.forAdmin("POST /v1/admin/tenants", this::createTenant);
    router.forAdmin("DELETE /v1/admin/tenants/{tenant}", this::removeTenant);
    router.forAdmin("POST /v1/admin/zones", this::createZone);
    router.forAdmin("POST /v1/admin/zones/{zone}/rotate-epoch?wait", this::rotateEpoch);
  }

  private void createTenant(Exchange exchange) {
    JsonObject json = exchange.json().withOnly("name", "zone", "quotaBytes");
    Accounts.Access access =
        accounts.createTenant(
            name(json),
            json.text("zone").orElse(Accounts.DEFAULT),
            json.number("quotaBytes", 0, Long.MAX_VALUE));
    exchange.setHeader("Cache-Control", "no-store");
    exchange.sendJson(201, access);
  }

  private void removeTenant(Exchange exchange) {
    accounts.remove(accounts.tenant(exchange.variable("tenant")));
    exchange.send(204);
  }

  private void createZone(Exchange exchange) {
    JsonObject json =
        exchange.json().withOnly("name", "privacy", "memberSigner", "crossTenantClaims");
    if (json.flag("crossTenantClaims").orElse(false)) {
      throw new Refusal(Reason.NOT_IMPLEMENTED, "crossTenantClaims is not implemented");
    }
    Zone zone =
        accounts.createZone(
            name(json),
            json.object("privacy").map(Policies::read).orElse(Policies.EXACT),
            json.hex("memberSigner", SIGNER_BYTES).orElse(ByteString.EMPTY));
    exchange.sendJson(
        201,
        new ZoneSummary(
            zone.getName(), Bytes.hex(zone.getId()), Policies.write(zone.getPrivacy())));
  }

  /**
   * Every shard has its new epoch when this answers. Waiting adds the dropping of the old entries.
   */
  private void rotateEpoch(Exchange exchange) {
    boolean wait = JobAnswers.waits(exchange);
    Zone zone = accounts.zone(exchange.variable("zone"));
    List<Future<ShardReply>> rotations =
        IntStream.range(0, shards.count())
            .mapToObj(shard ->
                shards.send(
                    shard,
                    ShardCommand.newBuilder()
                        .setRotateEpoch(
                            ShardCommand.RotateEpoch.newBuilder().setZoneId(zone.getId()))))
            .toList();
    List<Integer> epochs =
        rotations.stream().map(it -> CommandSender.reply(it).getEpoch()).toList();
    if (!wait) {
      exchange.sendJson(202, new Rotation(zone.getName(), "running", epochs));
      return;
    }
    ShardQuery.Builder query = ShardQuery.newBuilder().setZone(zone.getId());
    IntStream.range(0, shards.count())
        .forEach(shard ->
            Waiting.until(
                () -> shards.query(shard, true, query).getZone().getDropFrom().isEmpty(),
                DROP_TIMEOUT,
                "the old epoch's entries to be dropped"));
    exchange.sendJson(200, new Rotation(zone.getName(), "done", epochs));
  }

  private static String name(JsonObject json) {
    return json.text("name").orElseThrow(() -> Refusal.invalid("the body needs a name"));
  }
}

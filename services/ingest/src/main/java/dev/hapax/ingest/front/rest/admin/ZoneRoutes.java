package dev.hapax.ingest.front.rest.admin;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.google.protobuf.ByteString;
import dev.hapax.cluster.ShardClient;
import dev.hapax.http.Exchange;
import dev.hapax.http.JsonObject;
import dev.hapax.ingest.front.rest.RouteParameters;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.ingest.operations.access.Accounts;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Privacies;
import dev.hapax.protocol.SourceLimits;
import dev.hapax.protocol.Storages;
import dev.hapax.protocol.calls.CreateZone;
import dev.hapax.protocol.catalog.Zone;
import dev.hapax.protocol.shard.ShardCommand;
import dev.hapax.protocol.shard.ShardQuery;
import dev.hapax.protocol.shard.ShardReply;
import dev.hapax.protocol.shard.ZoneRecord;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The operator's routes for zones and their epochs. */
public final class ZoneRoutes implements Router.Routes {
  private static final Duration ROTATION_TIMEOUT = Duration.ofDays(1);

  /** An Ed25519 key in its X.509 encoding. */
  private static final int SIGNER_BYTES = 44;

  record ZoneSummary(
      String name,
      String id,
      Map<String, Object> privacy,
      int compressionLevel,
      boolean tarAware,
      boolean crossTenantClaims,
      int keysPerSecond) {
    static ZoneSummary of(Zone zone) {
      return new ZoneSummary(
          zone.getName(),
          Bytes.hex(zone.getId()),
          Policies.write(zone.getPrivacy(), zone.getSource().getCrossTenantClaims()),
          zone.getStorage().getCompressionLevel(),
          zone.getStorage().getTarAware(),
          zone.getSource().getCrossTenantClaims(),
          zone.getSource().getKeysPerSecond());
    }
  }

  record ZonePage(List<ZoneSummary> zones, @Nullable String next) {}

  record ZoneState(@JsonUnwrapped ZoneSummary zone, List<OnShard> shards) {}

  /** It is rotating until the next epoch has its entries and the last one's are gone. */
  record OnShard(int epoch, long indexEntries, boolean rotating, long retaggedEntries) {}

  /** The epochs are by shard: each counts its own. */
  record Rotation(String zone, String state, List<Integer> epochs) {}

  private final Accounts accounts;
  private final ShardClient shards;

  public ZoneRoutes(Accounts accounts, ShardClient shards) {
    this.accounts = accounts;
    this.shards = shards;
  }

  @Override
  public void addTo(Router router) {
    router.forAdmin("POST /v1/admin/zones", this::create);
    router.forAdmin("GET /v1/admin/zones?after&limit", this::list);
    router.forAdmin("GET /v1/admin/zones/{zone}", this::describe);
    router.forAdmin("POST /v1/admin/zones/{zone}/rotate-epoch?wait", this::rotateEpoch);
  }

  private void create(Exchange exchange) {
    JsonObject json =
        exchange
            .json()
            .withOnly(
                "name",
                "privacy",
                "compressionLevel",
                "tarAware",
                "memberSigner",
                "crossTenantClaims",
                "keysPerSecond");
    CreateZone.Builder asked =
        CreateZone.newBuilder()
            .setName(AccountRoutes.name(json))
            .setPrivacy(
                json.object("privacy")
                    .map(it -> Policies.read(it, shards.count()))
                    .orElse(Privacies.exact()))
            .setStorage(
                Storages.of(
                    json.number("compressionLevel", 0, Storages.MAX_COMPRESSION_LEVEL)
                        .map(Long::intValue)
                        .orElse(Storages.DEFAULT_COMPRESSION_LEVEL),
                    json.flag("tarAware").orElse(true)))
            .setMemberSigner(json.hex("memberSigner", SIGNER_BYTES).orElse(ByteString.EMPTY));
    asked
        .getSourceBuilder()
        .setCrossTenantClaims(json.flag("crossTenantClaims").orElse(false))
        .setKeysPerSecond(
            json.number("keysPerSecond", 1, SourceLimits.MAX_KEYS_PER_SECOND)
                .orElse(0L)
                .intValue());
    Zone zone = accounts.createZone(asked.build());
    exchange.note("created", zone.getName());
    exchange.sendJson(201, ZoneSummary.of(zone));
  }

  private void list(Exchange exchange) {
    int limit = RouteParameters.limit(exchange);
    List<Zone> found = accounts.zonesAfter(exchange.parameter("after").orElse(""), limit + 1);
    exchange.sendJson(
        200,
        new ZonePage(
            found.stream().limit(limit).map(ZoneSummary::of).toList(),
            found.size() > limit ? found.get(limit - 1).getName() : null));
  }

  private void describe(Exchange exchange) {
    Zone zone = accounts.zone(exchange.variable("zone"));
    List<OnShard> onShards =
        IntStream.range(0, shards.refreshLayout().count())
            .mapToObj(shard -> record(zone, shard))
            .map(it ->
                new OnShard(
                    it.getEpoch().getNumber(),
                    it.getEntries(),
                    it.getEpoch().getRetagging() || !it.getDropFrom().isEmpty(),
                    it.getRetagging().getEntries()))
            .toList();
    exchange.sendJson(200, new ZoneState(ZoneSummary.of(zone), onShards));
  }

  /** The shards see it through by themselves, whatever becomes of this request or this node. */
  private void rotateEpoch(Exchange exchange) {
    boolean wait = JobAnswers.waits(exchange);
    Zone zone = accounts.zone(exchange.variable("zone"));
    ShardCommand.Builder rotate =
        ShardCommand.newBuilder()
            .setRotateEpoch(ShardCommand.RotateEpoch.newBuilder().setZoneId(zone.getId()));
    List<Integer> epochs = shards.runEverywhere(rotate).stream().map(ShardReply::getEpoch).toList();
    if (!wait) {
      exchange.sendJson(202, new Rotation(zone.getName(), "running", epochs));
      return;
    }
    IntStream.range(0, epochs.size())
        .forEach(shard ->
            Waiting.until(
                () -> hasOnlyFrom(record(zone, shard), epochs.get(shard)),
                ROTATION_TIMEOUT,
                "the old epoch's entries to be dropped"));
    exchange.sendJson(200, new Rotation(zone.getName(), "done", epochs));
  }

  private ZoneRecord record(Zone zone, int shard) {
    return shards.query(shard, true, ShardQuery.newBuilder().setZone(zone.getId())).getZone();
  }

  private static boolean hasOnlyFrom(ZoneRecord zone, int epoch) {
    return zone.getEpoch().getNumber() >= epoch && zone.getDropFrom().isEmpty();
  }
}

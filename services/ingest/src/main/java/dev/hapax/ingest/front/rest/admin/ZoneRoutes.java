package dev.hapax.ingest.front.rest.admin;

import com.google.protobuf.ByteString;
import dev.hapax.api.Param;
import dev.hapax.api.TenantApi;
import dev.hapax.api.ZoneApi;
import dev.hapax.cluster.ShardClient;
import dev.hapax.cluster.upkeep.Upkeep;
import dev.hapax.ingest.front.rest.RestRequest;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.ingest.operations.access.Accounts;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.PrivacySettings;
import dev.hapax.protocol.StorageSettings;
import dev.hapax.protocol.calls.CreateZone;
import dev.hapax.protocol.catalog.Zone;
import dev.hapax.protocol.shard.ShardCommand;
import dev.hapax.protocol.shard.ShardQuery;
import dev.hapax.protocol.shard.ShardReply;
import dev.hapax.protocol.shard.ZoneRecord;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** The routes for zones, their epochs and their data keys. */
public record ZoneRoutes(Accounts accounts, ShardClient shards, Upkeep upkeep)
    implements Router.Routes {
  private static final Duration ROTATION_TIMEOUT = Duration.ofDays(1);

  @Override
  public void addTo(Router router) {
    router.json(ZoneApi.CREATE_ZONE, this::create);
    router.json(ZoneApi.LIST_ZONES, this::list);
    router.json(ZoneApi.GET_ZONE, this::show);
    router.json(ZoneApi.ROTATE_EPOCH, this::rotateEpoch);
    router.json(ZoneApi.ROTATE_DATA_KEY, this::rotateKey);
  }

  private ZoneApi.Zone create(RestRequest<ZoneApi.NewZone> request) {
    ZoneApi.NewZone body = request.body();
    ZoneApi.ZoneSettings settings = body.settings();
    CreateZone.Builder asked =
        CreateZone.newBuilder()
            .setName(body.name())
            .setPrivacy(
                body.privacy()
                    .map(it -> Policies.parse(it, shards.count()))
                    .orElse(PrivacySettings.exact()))
            .setStorage(StorageSettings.of(settings.compressionLevel(), settings.tarAware()))
            .setMemberSigner(body.memberSigner().orElse(ByteString.EMPTY));
    asked
        .getSourceBuilder()
        .setCrossTenantClaims(settings.crossTenantClaims())
        .setKeysPerSecond(settings.keysPerSecond());
    Zone zone = accounts.createZone(asked.build());
    request.exchange().note("created", zone.getName());
    return describe(zone);
  }

  private ZoneApi.ZonePage list(RestRequest<Void> request) {
    int limit = request.limit();
    List<Zone> found = accounts.zonesAfter(request.get(Param.AFTER), limit + 1);
    return new ZoneApi.ZonePage(
        found.stream().limit(limit).map(ZoneRoutes::describe).toList(),
        found.size() > limit ? found.get(limit - 1).getName() : null);
  }

  private ZoneApi.ZoneState show(RestRequest<Void> request) {
    Zone zone = accounts.zone(request.get(Param.ZONE));
    IntStream all = IntStream.range(0, shards.refreshLayout().count());
    return new ZoneApi.ZoneState(
        describe(zone), all.mapToObj(shard -> describe(onShard(zone, shard))).toList());
  }

  /** The shards finish a rotation by themselves, whatever becomes of this request or this node. */
  private ZoneApi.Rotation rotateEpoch(RestRequest<Void> request) {
    boolean wait = request.flag(Param.WAIT);
    Zone zone = accounts.zone(request.get(Param.ZONE));
    ShardCommand.Builder rotate =
        ShardCommand.newBuilder()
            .setRotateEpoch(ShardCommand.RotateEpoch.newBuilder().setZoneId(zone.getId()));
    List<Integer> epochs = shards.runEverywhere(rotate).stream().map(ShardReply::getEpoch).toList();
    if (wait) {
      IntStream.range(0, epochs.size())
          .forEach(shard ->
              Waiting.until(
                  () -> hasOnlyFrom(onShard(zone, shard), epochs.get(shard)),
                  ROTATION_TIMEOUT,
                  "the old epoch's entries to be dropped"));
      request.setStatus(200);
    }
    return new ZoneApi.Rotation(zone.getName(), wait ? "done" : "running", epochs);
  }

  private TenantApi.RotatedKey rotateKey(RestRequest<?> request) {
    Zone zone = accounts.zone(request.get(Param.ZONE));
    return new TenantApi.RotatedKey(zone.getName(), upkeep.rotateKey(zone));
  }

  private ZoneRecord onShard(Zone zone, int shard) {
    return shards.query(shard, true, ShardQuery.newBuilder().setZone(zone.getId())).getZone();
  }

  private static boolean hasOnlyFrom(ZoneRecord zone, int epoch) {
    return zone.getEpoch().getNumber() >= epoch && zone.getDropFrom().isEmpty();
  }

  private static ZoneApi.Zone describe(Zone zone) {
    boolean claims = zone.getSource().getCrossTenantClaims();
    var settings =
        new ZoneApi.ZoneSettings(
            zone.getStorage().getCompressionLevel(),
            zone.getStorage().getTarAware(),
            claims,
            zone.getSource().getKeysPerSecond());
    return new ZoneApi.Zone(
        zone.getName(),
        Bytes.hex(zone.getId()),
        Policies.describe(zone.getPrivacy(), claims),
        settings);
  }

  private static ZoneApi.ZoneOnShard describe(ZoneRecord zone) {
    boolean rotating = zone.getEpoch().getRetagging() || !zone.getDropFrom().isEmpty();
    return new ZoneApi.ZoneOnShard(
        zone.getEpoch().getNumber(), zone.getEntries(), rotating, zone.getRetagging().getEntries());
  }
}

package dev.hapax.api;

import static dev.hapax.api.Endpoint.admin;
import static dev.hapax.api.Param.AFTER;
import static dev.hapax.api.Param.LIMIT;
import static dev.hapax.api.Param.WAIT;

import com.google.protobuf.ByteString;
import dev.hapax.api.json.Field;
import dev.hapax.protocol.ClientEncryptionLimits;
import dev.hapax.protocol.PrivacySettings;
import dev.hapax.protocol.StorageSettings;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The routes of deduplication zones. */
public interface ZoneApi {
  Endpoint<NewZone, Zone> CREATE_ZONE =
      admin("POST /v1/admin/zones", "Make a zone. Its policy cannot change.")
          .takes(NewZone.class)
          .gives(Zone.class, 201);
  Endpoint<Void, ZonePage> LIST_ZONES =
      admin("GET /v1/admin/zones", "Zones by name", AFTER, LIMIT).gives(ZonePage.class);
  Endpoint<Void, ZoneState> GET_ZONE =
      admin("GET /v1/admin/zones/{zone}", "A zone and its epochs").gives(ZoneState.class);
  Endpoint<Void, Rotation> ROTATE_EPOCH =
      admin("POST /v1/admin/zones/{zone}/rotate-epoch", "Start a new epoch", WAIT)
          .gives(Rotation.class, 202, 200);
  Endpoint<Endpoint.NoFields, TenantApi.RotatedKey> ROTATE_DATA_KEY =
      admin("POST /v1/admin/zones/{zone}/rotate-key", "Encrypt new segments under a new key")
          .takes(Endpoint.NoFields.class)
          .gives(TenantApi.RotatedKey.class);

  record NewZone(
      @Field(pattern = Param.NAME) String name,
      Optional<Privacy> privacy,
      @Field(value = "Makes the zone private to the client keys that this key signs.", bytes = 44)
          Optional<ByteString> memberSigner,
      @Field(inline = true) ZoneSettings settings) {}

  record ZoneSettings(
      @Field(
              value = "zstd's level; 0 for no compression.",
              min = 0,
              max = StorageSettings.MAX_COMPRESSION_LEVEL,
              orElse = "" + StorageSettings.DEFAULT_COMPRESSION_LEVEL)
          int compressionLevel,
      @Field(value = "Cut tar archives at their members.", orElse = "true") boolean tarAware,
      @Field(
              value = "A client may skip a chunk that any tenant has, and so learns that one has.",
              orElse = "false")
          boolean crossTenantClaims,
      @Field(
              value = "Chunk keys for each client of client-encrypted buckets.",
              min = 1,
              max = ClientEncryptionLimits.MAX_KEYS_PER_SECOND,
              orElse = "" + ClientEncryptionLimits.DEFAULT_KEYS_PER_SECOND)
          int keysPerSecond) {}

  /** Each policy takes only its own two settings, and the last three. */
  record Privacy(
      @Field(oneOf = "exact epoch estimated epoch-exact tuned") String policy,
      @Field(value = "For exact: the look-ups that end an epoch; 0 for never.", min = 0)
          Optional<Long> rotateLookups,
      @Field(
              value = "For exact: they must also pass so many times the index's entries.",
              min = 0,
              max = PrivacySettings.MAX_ROTATE_FACTOR)
          Optional<Integer> rotateFactor,
      @Field(value = "For epoch: the chunks that end one.", min = 1) Optional<Long> epochChunks,
      @Field(
              value = "For epoch: the time that ends one.",
              min = 1,
              max = PrivacySettings.MAX_EPOCH_SECONDS)
          Optional<Long> epochSeconds,
      @Field(
              value = "For estimated and epoch-exact: the most writes that one copy serves.",
              min = 1,
              max = PrivacySettings.MAX_THRESHOLD)
          Optional<Integer> threshold,
      @Field(
              value = "For tuned: stored chunks for each distinct one.",
              min = 1,
              max = (long) PrivacySettings.MAX_BLOWUP)
          Optional<Double> blowup,
      @Field(value = "For estimated and tuned: the counters in a row.", min = 1)
          Optional<Long> sketchWidth,
      @Field(value = "For epoch-exact: the chunks that an epoch counts.", min = 1)
          Optional<Long> tableEntries,
      @Field(
              value = "Dummy look-ups per 100 chunks.",
              min = 0,
              max = PrivacySettings.MAX_DUMMY_PERCENT)
          Optional<Integer> dummyPercent,
      @Field("Write even the chunks that a sender has sent before.") Optional<Boolean> alwaysWrite,
      @Field("Let an upload skip what any tenant has stored. Its time then shows what they have.")
          Optional<Boolean> trustedTenants) {}

  record Zone(
      String name, String id, Privacy privacy, @Field(inline = true) ZoneSettings settings) {}

  record ZonePage(List<Zone> zones, @Field(ObjectApi.NEXT) @Nullable String next) {}

  record ZoneState(@Field(inline = true) Zone zone, List<ZoneOnShard> shards) {}

  /** A zone is rotating until the next epoch has its entries and the last epoch's are gone. */
  record ZoneOnShard(int epoch, long indexEntries, boolean rotating, long retaggedEntries) {}

  record Rotation(
      String zone,
      @Field(oneOf = "running done") String state,
      @Field("By shard.") List<Integer> epochs) {}
}

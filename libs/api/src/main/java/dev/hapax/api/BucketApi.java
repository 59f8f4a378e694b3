package dev.hapax.api;

import static dev.hapax.api.Endpoint.tenant;

import com.google.protobuf.ByteString;
import dev.hapax.api.json.Field;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The routes of buckets and their settings. */
public interface BucketApi {
  Endpoint<Void, BucketList> LIST_BUCKETS =
      tenant("GET /v1/buckets", "The tenant's buckets, by name").gives(BucketList.class);
  Endpoint<Void, Bucket> GET_BUCKET =
      tenant("GET /v1/buckets/{bucket}", "One bucket").gives(Bucket.class);
  Endpoint<NewBucket, BucketName> CREATE_BUCKET =
      tenant("PUT /v1/buckets/{bucket}", "Make a bucket; 200 if it was there already")
          .takes(NewBucket.class)
          .gives(BucketName.class, 201, 200);
  Endpoint<Void, Void> DELETE_BUCKET =
      tenant("DELETE /v1/buckets/{bucket}", "Delete an empty bucket");
  Endpoint<Setting, Void> CONFIGURE_BUCKET =
      tenant("PATCH /v1/buckets/{bucket}", "Change exactly one setting").takes(Setting.class);
  Endpoint<Void, Lifecycle> GET_LIFECYCLE =
      tenant("GET /v1/buckets/{bucket}/lifecycle", "Its rules").gives(Lifecycle.class);
  Endpoint<NextKey, Void> ROTATE_BUCKET_KEY =
      tenant("POST /v1/buckets/{bucket}/keys", "Name its next key, and drop its uploads")
          .takes(NextKey.class);
  Endpoint<Void, Void> DROP_UNUSED_BUCKET_KEYS =
      tenant("DELETE /v1/buckets/{bucket}/keys/unused", "Forget keys that no version needs");

  String MODES = "gateway sealed client-encrypted";

  record BucketList(List<Bucket> buckets) {}

  record Bucket(
      String name,
      @Field(oneOf = MODES) String mode,
      Instant created,
      @Field(bytes = 16) @Nullable ByteString keyId,
      @Field(bytes = 16) @Nullable ByteString keySalt,
      @Field(value = "Versions may be under these. Newest first.", orElse = "[]")
          List<OlderKey> olderKeys,
      @Field(oneOf = "off enabled suspended") String versioning,
      boolean objectLock,
      @Nullable DefaultRetention defaultRetention) {}

  record OlderKey(
      @Field(value = "Empty if the bucket named no key.", bytes = 16, pattern = "([0-9a-f]{32})?")
          ByteString id,
      @Field(bytes = 16) @Nullable ByteString salt) {}

  record NewBucket(
      @Field(oneOf = MODES, orElse = "gateway") String mode,
      @Field(value = "Not for a gateway bucket.", bytes = 16) Optional<ByteString> keyId,
      @Field(value = "Clients derive the key from it.", bytes = 16) Optional<ByteString> keySalt,
      @Field(value = "Also turns versioning on.", orElse = "false") boolean objectLock) {}

  record BucketName(String name, String mode) {}

  record NextKey(
      @Field(bytes = 16) ByteString keyId,
      @Field(bytes = 16) ByteString keySalt,
      @Field(bytes = 16) ByteString replaces) {}

  record Setting(
      @Field(oneOf = "enabled suspended", refusesNull = true) Optional<String> versioning,
      @Field(value = "Turns object lock on for good.", refusesNull = true) Optional<Lock> lock,
      @Field(refusesNull = true) Optional<Lifecycle> lifecycle) {}

  record Lock(@Nullable DefaultRetention defaultRetention) {}

  record DefaultRetention(
      @Field(oneOf = "governance compliance") String mode,
      @Field(value = "Give either this or years.", min = 1, max = 36_500) @Nullable Integer days,
      @Field(min = 1, max = 100) @Nullable Integer years) {}

  /** The rules keep all that S3's XML says, so the proxy can give that back whole. */
  record Lifecycle(
      @Field(value = "An empty list removes them all.", max = 1000) List<LifecycleRule> rules,
      @Field(
              value = "Changes only S3's header x-amz-transition-default-minimum-object-size.",
              orElse = "false")
          boolean s3TransitionMinimumVaries) {}

  record LifecycleRule(
      @Field(min = 1, max = 255) String id,
      @Field(orElse = "true") boolean enabled,
      @Nullable String prefix,
      @Field(max = 10, orElse = "[]") List<Tag> tags,
      @Field(min = 0) @Nullable Long largerThan,
      @Field(min = 0) @Nullable Long smallerThan,
      @Field(value = "The filter's form in S3.", oneOf = "filter and prefix", orElse = "filter")
          String s3Form,
      @Field(value = "Deletes the current version.", min = 1) @Nullable Integer expireDays,
      @Field("Deletes the current version. Not with expireDays.") @Nullable LocalDate expireOn,
      @Field("Removes lone markers. Not with the two above.") @Nullable Boolean expireMarkers,
      @Field(value = "Deletes old versions.", min = 1) @Nullable Integer noncurrentDays,
      @Field(value = "Spares the newest old versions.", min = 1) @Nullable Integer keepNoncurrent,
      @Field(value = "Aborts multipart uploads.", min = 1) @Nullable Integer abortUploadDays) {}

  record Tag(String key, String value) {}
}

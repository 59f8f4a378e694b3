package dev.hapax.api;

import static dev.hapax.api.Endpoint.Access.TENANT_FORM;
import static dev.hapax.api.Endpoint.route;
import static dev.hapax.api.Endpoint.tenant;
import static dev.hapax.api.Param.AFTER;
import static dev.hapax.api.Param.AFTER_PART;
import static dev.hapax.api.Param.AFTER_VERSION;
import static dev.hapax.api.Param.BYPASS_GOVERNANCE;
import static dev.hapax.api.Param.COPY_METADATA;
import static dev.hapax.api.Param.COPY_SOURCE;
import static dev.hapax.api.Param.COPY_SOURCE_IF_MATCH;
import static dev.hapax.api.Param.COPY_SOURCE_VERSION;
import static dev.hapax.api.Param.DELETE_MARKER;
import static dev.hapax.api.Param.DELIMITER;
import static dev.hapax.api.Param.ESCAPED_METADATA;
import static dev.hapax.api.Param.ETAG;
import static dev.hapax.api.Param.IF_MATCH;
import static dev.hapax.api.Param.IF_MODIFIED_SINCE;
import static dev.hapax.api.Param.IF_NONE_MATCH;
import static dev.hapax.api.Param.IF_RANGE;
import static dev.hapax.api.Param.IF_UNMODIFIED_SINCE;
import static dev.hapax.api.Param.IF_VERSIONING;
import static dev.hapax.api.Param.LAST_MODIFIED;
import static dev.hapax.api.Param.LIMIT;
import static dev.hapax.api.Param.PREFIX;
import static dev.hapax.api.Param.RANGE;
import static dev.hapax.api.Param.VERSION;
import static dev.hapax.api.Param.VERSION_ID;

import com.google.protobuf.ByteString;
import dev.hapax.api.json.Field;
import dev.hapax.protocol.Limits;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The routes of objects, their versions and multipart uploads. */
public interface ObjectApi {
  Endpoint<Void, ObjectPage> LIST_OBJECTS =
      tenant("GET /v1/buckets/{bucket}/objects", "A page of keys, in byte order")
          .reads(PREFIX, DELIMITER, AFTER, LIMIT)
          .gives(ObjectPage.class);
  Endpoint<InputStream, StoredObject> PUT_OBJECT =
      tenant(
              "PUT /v1/buckets/{bucket}/objects/{key}",
              "Store or copy an object; 200 if it replaces one. Content-Type and X-Hapax-Meta-*"
                  + " headers, 8 KiB together, are stored encrypted and come back on reads.")
          .reads(ESCAPED_METADATA, IF_MATCH, IF_NONE_MATCH, IF_UNMODIFIED_SINCE, IF_VERSIONING)
          .reads(COPY_SOURCE, COPY_SOURCE_IF_MATCH, COPY_SOURCE_VERSION, COPY_METADATA)
          .takes(InputStream.class)
          .gives(StoredObject.class, 201, 200)
          .givesHeaders(ETAG, VERSION_ID);
  Endpoint<Void, InputStream> GET_OBJECT =
      read("GET", "Read an object. Damage that is found late cuts the answer short.")
          .gives(InputStream.class, 200, 206, 304);
  Endpoint<Void, Void> HEAD_OBJECT =
      read("HEAD", "An object's headers").gives(Void.class, 200, 206, 304);
  Endpoint<Keys, Descriptions> DESCRIBE_OBJECTS =
      tenant("POST /v1/buckets/{bucket}/descriptions", "What HEAD says, for up to 64 keys at once")
          .takes(Keys.class)
          .gives(Descriptions.class);

  Endpoint<Void, Void> DELETE_OBJECT =
      tenant("DELETE /v1/buckets/{bucket}/objects/{key}", "Delete an object or a version")
          .reads(VERSION, BYPASS_GOVERNANCE)
          .reads(IF_MATCH, IF_NONE_MATCH, IF_UNMODIFIED_SINCE, IF_VERSIONING)
          .givesHeaders(VERSION_ID, DELETE_MARKER);
  Endpoint<Void, InputStream> DOWNLOAD_OBJECT =
      route(TENANT_FORM, "POST /v1/buckets/{bucket}/downloads/{key}", "Read as an attachment")
          .reads(VERSION)
          .gives(InputStream.class);

  Endpoint<Void, VersionPage> LIST_VERSIONS =
      tenant("GET /v1/buckets/{bucket}/versions", "A page of versions, each key's newest first")
          .reads(PREFIX, DELIMITER, AFTER, AFTER_VERSION, LIMIT)
          .gives(VersionPage.class);
  Endpoint<Void, Version> GET_VERSION =
      tenant("GET /v1/buckets/{bucket}/versions/{key}", "A version or delete marker", VERSION)
          .gives(Version.class);
  Endpoint<VersionLock, Void> LOCK_VERSION =
      tenant("PATCH /v1/buckets/{bucket}/versions/{key}", "Change its retention or legal hold")
          .reads(VERSION, BYPASS_GOVERNANCE)
          .takes(VersionLock.class);

  String UPLOADS = "/v1/buckets/{bucket}/uploads";
  Endpoint<NewUpload, Upload> CREATE_UPLOAD =
      tenant("POST " + UPLOADS, "Start an upload").takes(NewUpload.class).gives(Upload.class, 201);
  Endpoint<Void, UploadPage> LIST_UPLOADS =
      tenant("GET " + UPLOADS, "The unfinished uploads, by id", PREFIX, AFTER, LIMIT)
          .gives(UploadPage.class);
  Endpoint<Void, PartPage> LIST_PARTS =
      tenant("GET " + UPLOADS + "/{upload}", "An upload's parts", AFTER_PART, LIMIT)
          .gives(PartPage.class);
  Endpoint<Void, Void> ABORT_UPLOAD =
      tenant("DELETE " + UPLOADS + "/{upload}", "Drop an upload and its parts");
  Endpoint<InputStream, Part> PUT_PART =
      tenant("PUT " + UPLOADS + "/{upload}/parts/{number}", "Store a part; 200 if it replaces one")
          .reads(IF_MATCH, IF_NONE_MATCH, IF_UNMODIFIED_SINCE)
          .takes(InputStream.class)
          .gives(Part.class, 201, 200);
  Endpoint<Completion, StoredObject> COMPLETE_UPLOAD =
      tenant("POST " + UPLOADS + "/{upload}/complete", "Join the listed parts into the object")
          .reads(IF_MATCH, IF_NONE_MATCH, IF_UNMODIFIED_SINCE, IF_VERSIONING)
          .takes(Completion.class)
          .gives(StoredObject.class, 201, 200)
          .givesHeaders(ETAG, VERSION_ID);

  String NEXT = "Pass it as after. Null on the last page.";

  record StoredObject(
      String key, long size, @Field("Random, with quotes.") String etag, Instant modified) {}

  record ObjectPage(
      List<StoredObject> objects, List<String> prefixes, @Field(NEXT) @Nullable String next) {}

  record Keys(List<String> keys) {}

  record Description(
      StoredObject object,
      @Nullable String versionId,
      String contentType,
      Map<String, String> metadata) {}

  record Descriptions(
      @Field("An object that cannot be read is left out.") List<Description> objects) {}

  record Version(
      String key,
      String version,
      boolean latest,
      boolean deleteMarker,
      @Field("Written while versioning was off or suspended.") boolean nullVersion,
      long size,
      Instant modified,
      @Field("governance or compliance.") @Nullable String retention,
      @Nullable Instant retainUntil,
      boolean legalHold,
      @Field(value = "The bucket's key that it is under.", bytes = 16)
          @Nullable ByteString keyId) {}

  record VersionPage(
      List<Version> versions,
      List<String> prefixes,
      @Field(NEXT) @Nullable String next,
      @Field("Unless it is null, pass it as afterVersion.") @Nullable String nextVersion) {}

  record VersionLock(
      @Field("governance or compliance. Null lifts it.") Optional<Optional<String>> retention,
      Optional<Optional<Instant>> retainUntil,
      @Field("Not with the other two.") Optional<Boolean> legalHold) {}

  record NewUpload(
      String key, Optional<String> contentType, Optional<Map<String, String>> metadata) {}

  record Upload(String id, String key, long size, Instant created, Instant modified) {}

  record UploadPage(List<Upload> uploads, @Field(NEXT) @Nullable String next) {}

  record Part(int number, long size, String etag, Instant modified) {}

  record PartPage(String id, String key, List<Part> parts, @Field(NEXT) @Nullable Integer next) {}

  record Completion(List<PartRef> parts) {}

  /** The last two fields are ignored. They let a client pass parts as the listing gave them. */
  record PartRef(
      @Field(min = 1, max = Limits.MAX_PARTS) int number,
      String etag,
      Optional<Long> size,
      Optional<Instant> modified) {}

  private static Endpoint<Void, Void> read(String method, String summary) {
    return tenant(method + " /v1/buckets/{bucket}/objects/{key}", summary, VERSION, RANGE, IF_RANGE)
        .reads(IF_MATCH, IF_NONE_MATCH, IF_UNMODIFIED_SINCE, IF_MODIFIED_SINCE)
        .givesHeaders(ETAG, LAST_MODIFIED, VERSION_ID);
  }
}

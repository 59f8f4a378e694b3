package dev.hapax.api;

import static dev.hapax.api.Endpoint.tenant;
import static dev.hapax.api.Param.AFTER;
import static dev.hapax.api.Param.LIMIT;

import com.google.protobuf.ByteString;
import dev.hapax.api.json.Field;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The routes of volumes. Their blocks are read and written in a session. */
public interface VolumeApi {
  Endpoint<Void, VolumePage> LIST_VOLUMES =
      tenant("GET /v1/volumes", "Volumes and snapshots", AFTER, LIMIT).gives(VolumePage.class);
  Endpoint<Void, Volume> SHOW_VOLUME =
      tenant("GET /v1/volumes/{volume}", "A volume or snapshot").gives(Volume.class);
  Endpoint<Void, Void> DELETE_VOLUME =
      tenant("DELETE /v1/volumes/{volume}", "Remove it. Those made from it stay.");
  Endpoint<Writer, Void> TAKE_OVER_VOLUME =
      tenant("PUT /v1/volumes/{volume}/writer", "Fence the writer").takes(Writer.class);

  record Volume(
      String name,
      long size,
      @Field("Bytes of the blocks that are not zeros, which count against the quota.") long written,
      boolean snapshot,
      Instant created,
      Instant modified,
      @Field(bytes = 16) ByteString keyId,
      @Field(bytes = 16) @Nullable ByteString keySalt) {}

  record VolumePage(List<Volume> volumes, @Field(ObjectApi.NEXT) @Nullable String next) {}

  record Writer(@Field(value = "The new writer's random id.", bytes = 16) ByteString id) {}
}

package dev.hapax.ingest.front.rest.objects;

import com.google.protobuf.ByteString;
import dev.hapax.http.Exchange;
import dev.hapax.ingest.front.rest.RouteParameters;
import dev.hapax.ingest.operations.objects.ShownVersions;
import dev.hapax.ingest.operations.upload.Uploader;
import dev.hapax.protocol.ETags;
import dev.hapax.protocol.recipe.Recipe;
import java.time.Instant;

/** An object in a listing, or as the answer to its upload. */
record ObjectSummary(String key, long size, String etag, String modified) {
  ObjectSummary(String key, long size, ByteString version, long modifiedMillis) {
    this(key, size, ETags.of(version), Instant.ofEpochMilli(modifiedMillis).toString());
  }

  static void send(Exchange exchange, String key, Uploader.Stored stored) {
    Recipe recipe = stored.recipe();
    exchange.setHeader("ETag", ETags.of(recipe.getVersion()));
    ShownVersions.ofWrite(recipe).ifPresent(it -> RouteParameters.sendVersion(exchange, it));
    exchange.sendJson(
        stored.created() ? 201 : 200,
        new ObjectSummary(key, recipe.getSize(), recipe.getVersion(), recipe.getModifiedMillis()));
  }
}

package dev.hapax.ingest.front.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.hapax.cluster.CatalogClient;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.NoteCodec;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.compose.Copier;
import dev.hapax.ingest.operations.compose.Multiparts;
import dev.hapax.ingest.operations.download.Downloader;
import dev.hapax.ingest.operations.objects.Buckets;
import dev.hapax.ingest.operations.objects.Deleter;
import dev.hapax.ingest.operations.objects.Names;
import dev.hapax.ingest.operations.upload.Uploader;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.object.Digests;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.s3.store.Entry;
import dev.hapax.s3.store.Write;
import dev.hapax.s3.wire.S3Error;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;

/** The parts of ingest that REST uses too, and the translations that S3 needs around them. */
public record Backend(
    Cluster cluster,
    CatalogClient catalog,
    Buckets buckets,
    Uploader uploader,
    Downloader downloader,
    Copier copier,
    Multiparts multiparts,
    Deleter deleter) {

  NoteCodec notes(Caller caller, ByteString customerKey) {
    return new NoteCodec(cluster.keys(), caller.tenantId(), customerKey);
  }

  /** Builds a write whose recipe gets the locks and tags after {@code annotate} has run. */
  Uploader.Request request(
      Caller caller, Write write, OptionalLong size, UnaryOperator<Recipe> annotate) {
    return new Uploader.Request(
        caller,
        name(caller, write.bucket(), write.key()),
        write.conditions(),
        size,
        write.customerKey(),
        recipe ->
            notes(caller, write.customerKey())
                .withTags(
                    annotate.apply(recipe).toBuilder().setVersionState(write.lock()).build(),
                    write.tags()));
  }

  static ObjectName name(Caller caller, String bucket, String key) {
    if (key.getBytes(UTF_8).length > Limits.MAX_KEY_BYTES) {
      throw S3Error.keyTooLong();
    }
    return Names.object(caller, bucket, key);
  }

  static Entry entry(String key, Recipe recipe, Digests digests) {
    return new Entry(
        key,
        recipe.getVersion(),
        recipe.getSize(),
        recipe.getModifiedMillis(),
        digests,
        recipe.getVersionState());
  }
}

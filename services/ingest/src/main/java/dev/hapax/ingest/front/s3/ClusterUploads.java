package dev.hapax.ingest.front.s3;

import com.google.protobuf.ByteString;
import dev.hapax.cluster.NoteCodec;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.compose.Multiparts;
import dev.hapax.ingest.operations.objects.Names;
import dev.hapax.ingest.operations.upload.Uploader;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.BeginUpload;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.catalog.Multipart;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.object.Checksum;
import dev.hapax.protocol.object.Digests;
import dev.hapax.protocol.object.PartTable;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.PartVersion;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.s3.store.Content;
import dev.hapax.s3.store.Entry;
import dev.hapax.s3.store.UploadStore;
import dev.hapax.s3.store.Write;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Serves a caller's multipart uploads to the S3 front. */
record ClusterUploads(Backend backend, Caller caller) implements UploadStore {
  @Override
  public ByteString create(Write write, Checksum checksum) {
    NoteCodec notes = backend.notes(caller, write.customerKey());
    Uploader.Request request =
        backend.request(
            caller,
            write,
            OptionalLong.empty(),
            recipe ->
                notes.withDigests(recipe, Digests.newBuilder().setChecksum(checksum).build()));
    return backend.multiparts().create(request, Optional.of(write.metadata())).getId();
  }

  @Override
  public Upload find(String bucket, String key, ByteString id, ByteString customerKey) {
    var handle = new Multiparts.UploadRef(caller, Names.bucket(bucket), id);
    CatalogResult first = backend.multiparts().parts(handle, 0, 1);
    if (!first.getUploads(0).getKey().equals(key)) {
      throw new Refusal(Reason.NO_SUCH_UPLOAD, "the upload is for another key");
    }
    NoteCodec notes = backend.notes(caller, customerKey);
    Checksum checksum =
        notes.digests(first.getPartsOrDefault(0, Recipe.getDefaultInstance())).getChecksum();
    return new OpenUpload(
        backend.multiparts(),
        backend.uploader(),
        handle,
        first.getUploads(0),
        notes,
        customerKey,
        checksum);
  }

  @Override
  public List<Multipart> list(String bucket, String prefix) {
    return backend.buckets().allUploads(caller, bucket, prefix);
  }

  private record OpenUpload(
      Multiparts multiparts,
      Uploader uploader,
      Multiparts.UploadRef handle,
      Multipart upload,
      NoteCodec notes,
      ByteString customerKey,
      Checksum checksum)
      implements Upload {

    @Override
    public Entry putPart(int number, Content content) {
      var request =
          new Uploader.Request(
              handle.caller(),
              handle.part(number),
              Conditions.getDefaultInstance(),
              content.size(),
              customerKey,
              recipe -> notes.withDigests(recipe, content.digests()));
      return Backend.entry(
          upload.getKey(),
          uploader.put(request, Metadata.getDefaultInstance(), content).recipe(),
          content.digests());
    }

    @Override
    public SortedMap<Integer, Entry> parts(int after, int limit) {
      SortedMap<Integer, Entry> parts = new TreeMap<>();
      boolean canOpen = !upload.getCustomerKeyed() || !customerKey.isEmpty();
      for (boolean more = true; more && parts.size() < limit; ) {
        CatalogResult page =
            multiparts.parts(
                handle, 1 + (parts.isEmpty() ? after : parts.lastKey()), limit - parts.size());
        Map<ByteString, Digests> digests =
            notes.digests(
                page.getPartsMap().values().stream()
                    .filter(_ -> canOpen)
                    .collect(Collectors.toMap(Recipe::getVersion, Recipe::getDigests)));
        page.getPartsMap()
            .forEach((number, part) ->
                parts.put(
                    number,
                    Backend.entry(
                        upload.getKey(),
                        part,
                        digests.getOrDefault(part.getVersion(), Digests.getDefaultInstance()))));
        more = page.getMore();
      }
      return parts;
    }

    @Override
    public Entry complete(
        List<PartVersion> parts, Digests digests, PartTable table, Conditions conditions) {
      Multiparts.Completed done =
          multiparts.complete(
              handle,
              parts,
              object ->
                  new Uploader.Request(
                      handle.caller(),
                      object,
                      conditions,
                      OptionalLong.empty(),
                      customerKey,
                      recipe ->
                          notes.withParts(
                              notes.withDigests(recipe, notes.digestsToStore(digests)), table)),
              BeginUpload.newBuilder());
      return Backend.entry(done.key(), done.stored().recipe(), notes.digestsToStore(digests));
    }

    @Override
    public void abort() {
      multiparts.abort(handle);
    }
  }
}

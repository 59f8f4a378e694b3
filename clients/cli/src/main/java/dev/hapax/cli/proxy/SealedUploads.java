package dev.hapax.cli.proxy;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.ETags;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.catalog.Multipart;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.object.Checksum;
import dev.hapax.protocol.object.Digests;
import dev.hapax.protocol.object.PartTable;
import dev.hapax.protocol.object.VersionState;
import dev.hapax.protocol.recipe.PartVersion;
import dev.hapax.s3.store.Content;
import dev.hapax.s3.store.Entry;
import dev.hapax.s3.store.UploadStore;
import dev.hapax.s3.store.Write;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.MultipartUpload;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.PutOptions;
import dev.hapax.sdk.StoredPart;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * Multipart uploads to sealed buckets. Their metadata and the enclave's ETag for each part stay in
 * this process, so an upload that another run began can only be aborted.
 */
final class SealedUploads implements UploadStore {
  private static final int MAX_UPLOADS = 1000;
  private static final int MAX_PARTS_IN_ALL = 200_000;

  private final HapaxClient client;
  private final Map<ByteString, Running> running = new ConcurrentHashMap<>();

  SealedUploads(HapaxClient client) {
    this.client = client;
  }

  @Override
  public ByteString create(Write write, Checksum checksum) {
    PutOptions options = SealedStore.optionsOf(write);
    requireRoom(MAX_UPLOADS);
    MultipartUpload upload =
        SealedStore.call(() -> client.uploads().create(write.bucket(), write.key(), options));
    ByteString id = ByteString.fromHex(upload.id());
    running.put(id, new Running(upload, checksum));
    return id;
  }

  @Override
  public Upload find(String bucket, String key, ByteString id, ByteString customerKey) {
    SealedStore.requireNoCustomerKey(customerKey);
    Running known = running.get(id);
    if (known != null && known.upload.bucket().equals(bucket) && known.upload.key().equals(key)) {
      return known;
    }
    if (list(bucket, key).stream()
        .noneMatch(it -> it.getId().equals(id) && it.getKey().equals(key))) {
      throw new Refusal(Reason.NO_SUCH_UPLOAD, "the key has no such upload");
    }
    return new Running(
        new MultipartUpload(bucket, key, Bytes.hex(id), PutOptions.NONE),
        Checksum.getDefaultInstance());
  }

  @Override
  public List<Multipart> list(String bucket, String prefix) {
    new SealedBuckets(client).requireExists(bucket);
    return SealedStore.call(() ->
        client
            .uploads()
            .list(bucket, prefix)
            .map(it ->
                Multipart.newBuilder()
                    .setId(ByteString.fromHex(it.id()))
                    .setKey(it.key())
                    .setCreatedMillis(it.created().toEpochMilli())
                    .build())
            .toList());
  }

  private boolean isFull(int uploadLimit) {
    return running.size() >= uploadLimit
        || running.values().stream().mapToInt(it -> it.parts.size()).sum() >= MAX_PARTS_IN_ALL;
  }

  /** Forgets the uploads that other clients have aborted, or whose bucket they have deleted. */
  private void dropEnded() {
    Set<ByteString> ended = new HashSet<>(running.keySet());
    new SealedBuckets(client)
        .list()
        .forEach(bucket -> list(bucket.getName(), "").forEach(it -> ended.remove(it.getId())));
    running.keySet().removeAll(ended);
  }

  private void requireRoom(int uploadLimit) {
    if (isFull(uploadLimit)) {
      dropEnded();
    }
    if (isFull(uploadLimit)) {
      throw new Refusal(
          Reason.QUOTA_EXCEEDED,
          "the proxy holds at most %d unfinished uploads with %d parts; abort some"
              .formatted(MAX_UPLOADS, MAX_PARTS_IN_ALL));
    }
  }

  private final class Running implements Upload {
    private final MultipartUpload upload;
    private final Checksum checksum;
    private final NavigableMap<Integer, Entry> parts =
        Collections.synchronizedNavigableMap(new TreeMap<>());

    Running(MultipartUpload upload, Checksum checksum) {
      this.upload = upload;
      this.checksum = checksum;
    }

    @Override
    public Checksum checksum() {
      return checksum;
    }

    @Override
    public Entry putPart(int number, Content content) {
      requireOurs();
      requireRoom(Integer.MAX_VALUE);
      StoredPart stored =
          SealedStore.call(
              () -> client.uploads().putPart(upload, number, SealedStore.streamOf(content)));
      var part =
          new Entry(
              upload.key(),
              ETags.version(stored.etag()),
              stored.size(),
              System.currentTimeMillis(),
              content.digests(),
              VersionState.getDefaultInstance());
      parts.put(number, part);
      return part;
    }

    @Override
    public SortedMap<Integer, Entry> parts(int after, int limit) {
      requireOurs();
      SortedMap<Integer, Entry> page = new TreeMap<>();
      parts.forEach((number, part) -> {
        if (number > after && page.size() < limit) {
          page.put(number, part);
        }
      });
      return page;
    }

    @Override
    public Entry complete(
        List<PartVersion> listed, Digests digests, PartTable table, Conditions conditions) {
      List<StoredPart> stored =
          IntStream.range(0, listed.size())
              .mapToObj(i ->
                  new StoredPart(
                      listed.get(i).getNumber(),
                      table.getSizes(i),
                      ETags.of(listed.get(i).getVersion())))
              .toList();
      var guarded =
          new MultipartUpload(
              upload.bucket(),
              upload.key(),
              upload.id(),
              SealedStore.withConditions(conditions, upload.options()));
      ObjectInfo object = SealedStore.call(() -> client.uploads().complete(guarded, stored));
      running.remove(ByteString.fromHex(upload.id()));
      return SealedStore.entryOf(object, digests);
    }

    @Override
    public void abort() {
      running.remove(ByteString.fromHex(upload.id()));
      SealedStore.run(() -> client.uploads().abort(upload.bucket(), upload.id()));
    }

    private void requireOurs() {
      if (!running.containsValue(this)) {
        throw new Refusal(
            Reason.NO_SUCH_UPLOAD,
            "this run of the proxy did not begin the upload, and can only abort it");
      }
    }
  }
}

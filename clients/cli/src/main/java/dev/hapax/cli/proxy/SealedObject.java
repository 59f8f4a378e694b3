package dev.hapax.cli.proxy;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VersionIds;
import dev.hapax.protocol.object.Digests;
import dev.hapax.protocol.object.PartTable;
import dev.hapax.protocol.object.Retention;
import dev.hapax.protocol.object.Tags;
import dev.hapax.protocol.object.VersionState;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.s3.store.Entry;
import dev.hapax.s3.store.Found;
import dev.hapax.s3.store.Write;
import dev.hapax.sdk.CopyOptions;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.ObjectStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** An object whose header the enclave has shown to this client. */
final class SealedObject implements Found, Found.Opened {
  private static final int PIECE_BYTES = 512 * 1024;

  private final HapaxClient client;
  private final String bucket;
  private final ObjectInfo info;
  private final VersionState versionState;
  private @Nullable ObjectStream reading;

  SealedObject(HapaxClient client, String bucket, ObjectInfo info, VersionState versionState) {
    this.client = client;
    this.bucket = bucket;
    this.info = info;
    this.versionState = versionState;
  }

  /** The S3 client retries on this refusal, and then finds the new object. */
  static Refusal replaced() {
    return Refusal.unavailable("the object was replaced while it was being opened");
  }

  @Override
  public Entry entry() {
    return SealedStore.entryOf(info, Digests.getDefaultInstance(), versionState);
  }

  @Override
  public Opened open(ByteString customerKey) {
    SealedStore.requireNoCustomerKey(customerKey);
    return this;
  }

  @Override
  public Metadata metadata() {
    return SealedStore.metadataOf(info);
  }

  @Override
  public PartTable parts() {
    return PartTable.getDefaultInstance();
  }

  @Override
  public Iterator<ByteString> read(long start, long length) {
    ObjectStream stream =
        SealedStore.ifPresent(() ->
                info.versionId().isPresent()
                    ? client.versions().get(bucket, info.key(), versionId(), start, length)
                    : client.get(bucket, info.key(), start, length))
            .orElseThrow(SealedObject::replaced);
    reading = stream;
    if (!stream.info().etag().equals(info.etag())) {
      throw replaced();
    }
    return LongStream.range(0, Math.ceilDiv(length, PIECE_BYTES))
        .mapToObj(_ -> SealedStore.call(() -> nextPiece(stream)))
        .iterator();
  }

  @Override
  public Optional<Entry> shareWith(Write write) {
    var options = new CopyOptions(SealedStore.optionsOf(write), true, Optional.of(info.etag()));
    ObjectInfo copy =
        SealedStore.call(() ->
            info.versionId().isPresent()
                ? client
                    .versions()
                    .copy(bucket, info.key(), versionId(), write.bucket(), write.key(), options)
                : client.copy(bucket, info.key(), write.bucket(), write.key(), options));
    return Optional.of(SealedStore.entryOf(copy, Digests.getDefaultInstance()));
  }

  @Override
  public Tags tags() {
    return Tags.getDefaultInstance();
  }

  @Override
  public void setTags(Tags tags) {
    throw SealedStore.notImplemented("tags");
  }

  @Override
  public void setRetention(Retention retention, boolean bypassGovernance) {
    SealedStore.run(() ->
        client
            .versions()
            .setRetention(
                bucket,
                info.key(),
                versionId(),
                VersionMapping.toSdk(retention),
                bypassGovernance));
  }

  @Override
  public void setLegalHold(boolean on) {
    SealedStore.run(() -> client.versions().setLegalHold(bucket, info.key(), versionId(), on));
  }

  @Override
  public void close() {
    if (reading != null) {
      reading.close();
    }
  }

  /** In a bucket that has never had versioning, every object is its key's null version. */
  private String versionId() {
    return info.versionId().orElse(VersionIds.NULL);
  }

  private static ByteString nextPiece(ObjectStream stream) {
    try {
      return Bytes.wrap(stream.readNBytes(PIECE_BYTES));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

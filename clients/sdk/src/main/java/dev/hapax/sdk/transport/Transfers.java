package dev.hapax.sdk.transport;

import dev.hapax.api.ObjectMetadata;
import dev.hapax.protocol.ETags;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.CopyOptions;
import dev.hapax.sdk.MultipartUpload;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.PutOptions;
import dev.hapax.sdk.StoredPart;
import java.util.List;
import java.util.function.Consumer;

/** One attempt at moving an object, in the way of one bucket mode. */
public interface Transfers {
  BucketMode mode();

  ObjectInfo put(String bucket, String key, UploadSource source, PutOptions options);

  /** Returns whether an upload's hints would be used. Others would only tell the host more. */
  default boolean takesHints() {
    return false;
  }

  /** Copies an object. Both buckets must be of this mode. */
  ObjectInfo copy(
      Transfers ofSource, ObjectRef source, String bucket, String key, CopyOptions options);

  /** Returns the upload's id. */
  String createUpload(String bucket, String key, PutOptions options);

  StoredPart putPart(MultipartUpload upload, int number, UploadSource source);

  ObjectInfo complete(MultipartUpload upload, List<StoredPart> parts);

  /** The range is cut to the object's size. */
  Reading get(ObjectRef object, long start, long length);

  /** Tells the listener of those objects that it can describe. It takes up to 64 keys. */
  void headAll(String bucket, List<String> keys, Consumer<ObjectInfo> listener);

  interface Reading extends AutoCloseable {
    ObjectInfo info();

    /** Reads at least one byte. The caller asks for none past the range, so an end is a failure. */
    int read(byte[] buffer, int offset, int length);

    @Override
    void close();
  }

  /** Checks the options by the server's rules, in every mode, and returns their metadata. */
  static Metadata metadataOf(PutOptions options) {
    var _ = options.ifMatch().map(ETags::version);
    Metadata metadata = ObjectMetadata.checked(options.contentType(), options.metadata());
    // The JDK's client would read a tab in a header back as a space.
    Refusal.require(
        metadata.getUserMap().equals(options.metadata())
            && !ObjectMetadata.toHeaders(metadata).toString().contains("\t"),
        "a metadata name is in lower case, and a value has no tab");
    return metadata;
  }
}

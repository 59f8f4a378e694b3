package dev.hapax.sdk.transport;

import dev.hapax.protocol.ETags;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.CopyOptions;
import dev.hapax.sdk.MultipartUpload;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.PutOptions;
import dev.hapax.sdk.StoredPart;
import java.util.List;
import java.util.Map;

/** One attempt at moving an object, in the way of one bucket mode. */
public interface Transfers {
  BucketMode mode();

  ObjectInfo put(String bucket, String key, UploadSource source, PutOptions options);

  /** Both buckets are of this mode. */
  ObjectInfo copy(
      Transfers ofSource, ObjectRef source, String bucket, String key, CopyOptions options);

  /** Returns the upload's id. */
  String createUpload(String bucket, String key, PutOptions options);

  StoredPart putPart(MultipartUpload upload, int number, UploadSource source);

  ObjectInfo complete(MultipartUpload upload, List<StoredPart> parts);

  /** The range is cut to the object's size. */
  Reading get(ObjectRef object, long start, long length);

  interface Reading extends AutoCloseable {
    ObjectInfo info();

    /**
     * Returns at least one byte. The caller asks for none past the range, so an end is a failure.
     */
    int read(byte[] buffer, int offset, int length);

    @Override
    void close();
  }

  /** The same rules in every mode, so that an object can move between buckets. */
  static void requireValid(PutOptions options) {
    var _ = options.ifMatch().map(ETags::version);
    int bytes = options.contentType().length();
    Refusal.require(options.contentType().matches("[ -~]*"), "a content type is printable ASCII");
    for (Map.Entry<String, String> entry : options.metadata().entrySet()) {
      Refusal.require(
          entry.getKey().matches("[a-z0-9._-]+"), "a metadata name has a-z, 0-9, '.', '_' and '-'");
      String value = entry.getValue();
      Refusal.require(
          value.matches("[ -~]*") && value.equals(value.strip()),
          "a metadata value is printable ASCII, with no space at its ends");
      bytes += entry.getKey().length() + value.length();
    }
    Refusal.require(
        bytes <= Limits.MAX_METADATA_BYTES,
        "content type and metadata have at most " + Limits.MAX_METADATA_BYTES + " bytes");
  }
}

package dev.hapax.blobstore;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;

/** Blobs as objects of an S3 bucket, which many processes share. */
public final class S3BlobStore implements BlobStore, AutoCloseable {
  /** Test writes use this prefix. No blob can have it, and it sorts after all blobs. */
  private static final String TEST_WRITE_PREFIX = "~trial-";

  private static final int MAX_KEYS_PER_PAGE = 1000;

  private final S3Client s3;
  private final String bucket;
  private final String prefix;

  public S3BlobStore(S3Bucket where) {
    s3 = where.connect();
    bucket = where.name();
    prefix = where.prefix().isEmpty() ? "" : where.prefix() + "/";
  }

  /** Two keymgrs would overwrite each other's keys in a store that ignores conditions. */
  public void requireConditionalWrites() {
    String name = TEST_WRITE_PREFIX + Bytes.hex(Bytes.randomId());
    boolean enforced =
        call(
            "write",
            name,
            () -> {
              upload(name, Bytes.randomId(), _ -> {});
              try {
                return !uploadIf(name, Bytes.randomId(), it -> it.ifNoneMatch("*"))
                    && !uploadIf(
                        name, Bytes.randomId(), it -> it.ifMatch('"' + "0".repeat(32) + '"'));
              } finally {
                s3.deleteObject(it -> it.bucket(bucket).key(prefix + name));
              }
            });
    Refusal.require(
        enforced,
        "the object store ignores If-Match or If-None-Match on writes, so keys would not be safe in it");
  }

  @Override
  public void put(String name, List<ByteString> parts) {
    call("write", BlobNames.checked(name), () -> upload(name, ByteString.copyFrom(parts), _ -> {}));
  }

  @Override
  public void replace(String name, Optional<ByteString> old, ByteString content) {
    boolean written =
        call(
            "write",
            BlobNames.checked(name),
            () -> {
              Optional<ResponseBytes<GetObjectResponse>> now = find(name);
              if (!old.equals(now.map(S3BlobStore::bytesOf))) {
                return false;
              }
              Consumer<PutObjectRequest.Builder> unchanged =
                  now.isEmpty()
                      ? it -> it.ifNoneMatch("*")
                      : it -> it.ifMatch(now.get().response().eTag());
              // If an answer was lost, the SDK's retry has failed against our own write.
              return uploadIf(name, content, unchanged)
                  || find(name).map(S3BlobStore::bytesOf).equals(Optional.of(content));
            });
    if (!written) {
      throw BlobStore.changedMeanwhile(name);
    }
  }

  @Override
  public ByteString read(String name, long offset, int length) {
    if (length == 0) {
      return read(name, 0, 1, /* mayBeShort= */ true).substring(0, 0);
    }
    return read(name, offset, length, /* mayBeShort= */ false);
  }

  @Override
  public ByteString read(String name) {
    ByteString content = read(name, 0, MAX_WHOLE_READ_BYTES + 1, /* mayBeShort= */ true);
    if (content.size() > MAX_WHOLE_READ_BYTES) {
      throw Refusal.damaged("the blob " + name + " is far larger than it should be");
    }
    return content;
  }

  @Override
  public boolean exists(String name) {
    // This avoids HEAD, whose 404 does not tell a missing object from a missing bucket.
    return call(
        "find",
        BlobNames.checked(name),
        () -> {
          try {
            range(name, 0, 1);
            return true;
          } catch (NoSuchKeyException missing) {
            return false;
          }
        });
  }

  @Override
  public boolean isEmpty() {
    return firstKeys("", "", 1, name -> !name.startsWith(TEST_WRITE_PREFIX)).isEmpty();
  }

  @Override
  public List<Listed> list(String folder, String after, int limit) {
    String start = BlobNames.checked(folder) + "/";
    if (after.compareTo(start) > 0 && !after.startsWith(start)) {
      return List.of();
    }
    return firstKeys(start, after.startsWith(start) ? after : "", limit, BlobNames::isValid);
  }

  @Override
  public void delete(String name) {
    call(
        "delete",
        BlobNames.checked(name),
        () -> s3.deleteObject(it -> it.bucket(bucket).key(prefix + name)));
  }

  @Override
  public void close() {
    s3.close();
  }

  private ByteString read(String name, long offset, int length, boolean mayBeShort) {
    ByteString bytes = call("read", BlobNames.checked(name), () -> range(name, offset, length));
    if (bytes.size() > length) {
      throw Refusal.unavailable("the object store ignored the range in a read of " + name);
    }
    if (bytes.size() < length && !mayBeShort) {
      throw Refusal.damaged("the blob " + name + " is cut short");
    }
    return bytes;
  }

  /** Reads the whole body inside the SDK, which then retries if the body breaks off. */
  private ByteString range(String name, long offset, int length) {
    try {
      return bytesOf(
          s3.getObjectAsBytes(it ->
              it.bucket(bucket)
                  .key(prefix + name)
                  .range("bytes=" + offset + "-" + (offset + length - 1))));
    } catch (S3Exception e) {
      if (e.statusCode() != 416) {
        throw e;
      }
      return ByteString.EMPTY;
    }
  }

  private Optional<ResponseBytes<GetObjectResponse>> find(String name) {
    try {
      return Optional.of(s3.getObjectAsBytes(it -> it.bucket(bucket).key(prefix + name)));
    } catch (NoSuchKeyException missing) {
      return Optional.empty();
    }
  }

  private List<Listed> firstKeys(String start, String after, int limit, Predicate<String> wanted) {
    return call(
        "list",
        start.isEmpty() ? "its bucket" : start,
        () -> {
          List<Listed> found = new ArrayList<>();
          Iterator<S3Object> objects =
              s3.listObjectsV2Paginator(it ->
                      it.bucket(bucket)
                          .prefix(prefix + start)
                          .startAfter(after.isEmpty() ? null : prefix + after)
                          .maxKeys(Math.min(limit, MAX_KEYS_PER_PAGE)))
                  .contents()
                  .iterator();
          while (found.size() < limit && objects.hasNext()) {
            S3Object object = objects.next();
            String name = object.key().substring(prefix.length());
            // Some stores list their empty folders.
            if (!object.key().endsWith("/") && wanted.test(name)) {
              found.add(new Listed(name, object.size()));
            }
          }
          return found;
        });
  }

  private boolean uploadIf(
      String name, ByteString content, Consumer<PutObjectRequest.Builder> condition) {
    try {
      upload(name, content, condition);
      return true;
    } catch (S3Exception e) {
      if (e.statusCode() != 412 && e.statusCode() != 409) {
        throw e;
      }
      return false;
    }
  }

  /** Content-MD5 is the only checksum that every store verifies on upload. */
  private String upload(String name, ByteString content, Consumer<PutObjectRequest.Builder> more) {
    PutObjectRequest.Builder request =
        PutObjectRequest.builder().bucket(bucket).key(prefix + name).contentMD5(md5Of(content));
    more.accept(request);
    return s3.putObject(
            request.build(),
            RequestBody.fromContentProvider(
                content::newInput, content.size(), "application/octet-stream"))
        .eTag();
  }

  private static String md5Of(ByteString content) {
    try {
      MessageDigest md5 = MessageDigest.getInstance("MD5");
      content.asReadOnlyByteBufferList().forEach(md5::update);
      return Base64.getEncoder().encodeToString(md5.digest());
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  private static ByteString bytesOf(ResponseBytes<?> response) {
    return Bytes.wrap(response.asByteArrayUnsafe());
  }

  private static <T> T call(String action, String name, Supplier<T> request) {
    try {
      return request.get();
    } catch (SdkException | UncheckedIOException e) {
      if (e instanceof NoSuchKeyException && action.equals("read")) {
        throw new Refusal(Reason.NOT_FOUND, "the blob " + name + " is missing");
      }
      // The SDK's message names hosts, which are the operator's business: it goes in the cause.
      String why =
          e instanceof S3Exception refused
              ? "status " + refused.statusCode() + ", " + refused.awsErrorDetails().errorCode()
              : "it did not answer";
      boolean full = why.contains("status 507") || why.contains("QuotaExceeded");
      throw new Refusal(
          full ? Reason.INSUFFICIENT_STORAGE : Reason.UNAVAILABLE,
          "the blob store could not %s %s: %s".formatted(action, name, why),
          e);
    }
  }
}

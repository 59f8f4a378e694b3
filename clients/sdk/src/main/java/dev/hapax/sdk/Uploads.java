package dev.hapax.sdk;

import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.sdk.resume.Journals;
import dev.hapax.sdk.transport.Json;
import dev.hapax.sdk.transport.Retries;
import dev.hapax.sdk.transport.Routes;
import dev.hapax.sdk.transport.UploadSource;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Multipart uploads, step by step. {@link HapaxClient#putFile} takes these steps for a file. */
public final class Uploads {
  private final Buckets buckets;
  private final Retries retries;
  private final Journals journals;

  Uploads(Buckets buckets, Retries retries, Journals journals) {
    this.buckets = buckets;
    this.retries = retries;
    this.journals = journals;
  }

  /** The conditions are checked by {@link #complete}. */
  public MultipartUpload create(String bucket, String key, PutOptions options) {
    String id = retries.get(() -> buckets.transfersOf(bucket).createUpload(bucket, key, options));
    return new MultipartUpload(bucket, key, id, options);
  }

  /** Numbers run from 1 to 10,000, in any order. A part replaces an earlier one of its number. */
  public StoredPart putPart(MultipartUpload upload, int number, Content content) {
    var source = new UploadSource(content);
    return retries.get(() -> {
      Refusal.require(
          number >= 1 && number <= Limits.MAX_PARTS,
          "a part's number is from 1 to " + Limits.MAX_PARTS);
      return source.attempt(
          () -> buckets.transfersOf(upload.bucket()).putPart(upload, number, source));
    });
  }

  /**
   * Joins the parts by rising number, and drops all others. If the answer is lost, the next attempt
   * fails with {@code no-such-upload} although the object is stored.
   */
  public ObjectInfo complete(MultipartUpload upload, List<StoredPart> parts) {
    List<StoredPart> rising =
        parts.stream().sorted(Comparator.comparingInt(StoredPart::number)).toList();
    return retries.get(() -> buckets.transfersOf(upload.bucket()).complete(upload, rising));
  }

  /** Frees the quota that its parts take. */
  public void abort(String bucket, String id) {
    retries.delete(
        () -> buckets.checkedRest().json("DELETE", Routes.uploadPath(bucket, id), null),
        Reason.NO_SUCH_UPLOAD);
    retries.run(() -> journals.forget(id));
  }

  /** The unfinished uploads to keys under the prefix, fetched a page at a time. */
  public Stream<UploadInfo> list(String bucket, String prefix) {
    String path =
        Retries.once(() -> Routes.bucketPath(bucket) + "/uploads?prefix=" + Routes.escape(prefix));
    return Pages.of(
        retries,
        after -> buckets.checkedRest().json("GET", Pages.from(path, after), null),
        "uploads",
        Uploads::upload);
  }

  public List<ListedPart> parts(String bucket, String id) {
    String path = Retries.once(() -> Routes.uploadPath(bucket, id));
    return Pages.of(
            retries,
            after -> buckets.checkedRest().json("GET", Pages.from(path, after), null),
            "parts",
            Uploads::part)
        .limit(Limits.MAX_PARTS)
        .toList();
  }

  private static UploadInfo upload(Json json) {
    return new UploadInfo(
        json.get("id").text(),
        json.get("key").text(),
        json.get("size").number(),
        json.get("created").instant(),
        json.get("modified").instant());
  }

  private static ListedPart part(Json json) {
    return new ListedPart(
        (int) json.get("number").number(),
        json.get("size").number(),
        json.get("etag").text(),
        json.get("modified").instant());
  }
}

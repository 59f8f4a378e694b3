package dev.hapax.sdk;

import dev.hapax.api.ObjectApi;
import dev.hapax.api.Param;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.sdk.resume.Journals;
import dev.hapax.sdk.transport.Retries;
import dev.hapax.sdk.transport.UploadSource;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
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

  /** Starts an upload. Its conditions are checked by {@link #complete}. */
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

  /** Drops an upload, and frees the quota that its parts take. */
  public void abort(String bucket, String id) {
    retries.delete(
        () -> buckets.checkedRest().run(ObjectApi.ABORT_UPLOAD.at(bucket, id)),
        Reason.NO_SUCH_UPLOAD);
    retries.run(() -> journals.forget(id));
  }

  /** Lists the unfinished uploads to keys under the prefix, fetched a page at a time. */
  public Stream<UploadInfo> list(String bucket, String prefix) {
    var call = Retries.once(() -> ObjectApi.LIST_UPLOADS.at(bucket).query(Param.PREFIX, prefix));
    return Pages.of(retries, buckets::checkedRest, call, ObjectApi.UploadPage::next)
        .flatMap(page -> page.uploads().stream())
        .map(it -> new UploadInfo(it.id(), it.key(), it.size(), it.created(), it.modified()));
  }

  public List<ListedPart> parts(String bucket, String id) {
    var call = Retries.once(() -> ObjectApi.LIST_PARTS.at(bucket, id));
    Function<Integer, ObjectApi.PartPage> fetch =
        after -> retries.get(() -> buckets.checkedRest().call(call.query(Param.AFTER_PART, after)));
    return Pages.from(fetch.apply(0), page -> Optional.ofNullable(page.next()).map(fetch))
        .flatMap(page -> page.parts().stream())
        .map(it -> new ListedPart(it.number(), it.size(), it.etag(), it.modified()))
        .limit(Limits.MAX_PARTS)
        .toList();
  }
}

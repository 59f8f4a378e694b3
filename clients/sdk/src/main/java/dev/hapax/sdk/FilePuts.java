package dev.hapax.sdk;

import dev.hapax.sdk.resume.Journal;
import dev.hapax.sdk.resume.Journals;
import dev.hapax.sdk.resume.PartedFile;
import dev.hapax.sdk.resume.WholeFile;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;

/**
 * Stores files: a small one in one request, and a large one in parts, under a journal.
 *
 * @param modes gives a bucket's mode, once the bucket has passed the client's checks
 */
record FilePuts(
    HapaxClient client,
    Function<String, BucketMode> modes,
    Journals journals,
    long partBytes,
    Consumer<String> notices) {
  private static final Set<String> GONE = Set.of("no-such-upload", "no-such-bucket");

  ObjectInfo put(
      String bucket, String key, FileChannel channel, PutOptions options, LongConsumer progress)
      throws IOException {
    var file = new PartedFile(channel, partBytes);
    var whole = new WholeFile(file, progress);
    try {
      if (file.parts() == 1) {
        abortEarlier(bucket, key);
        return client.put(bucket, key, whole, options);
      }
      var target = new UploadTarget(client, bucket, key, modes.apply(bucket), options);
      try (Journal journal = journals.open(bucket, key)) {
        journals.discardStale(this::tryAbort);
        return new ResumableUpload(this, target, file, journal, progress).run();
      }
    } catch (HapaxException e) {
      // The transport reports any content that it could not read as invalid.
      if (e.code().equals("invalid") && (whole.hasChanged() || file.hasChangedSize())) {
        throw PartedFile.changed();
      }
      throw e;
    }
  }

  /** An unfinished upload to the key is aborted first, since its parts may take the quota. */
  void abortEarlier(String bucket, String key) {
    journals.discard(bucket, key, this::tryAbort);
  }

  void abort(Journal.Upload upload) {
    try {
      client.uploads().abort(upload.bucket(), upload.id());
    } catch (HapaxException e) {
      if (!GONE.contains(e.code())) {
        throw e;
      }
    }
  }

  /** Aborts the upload, and returns whether it is gone. */
  boolean tryAbort(Journal.Upload upload) {
    try {
      abort(upload);
      return true;
    } catch (HapaxException e) {
      notices.accept("Could not abort the upload " + upload.id() + ": " + e.getMessage());
      return false;
    }
  }
}

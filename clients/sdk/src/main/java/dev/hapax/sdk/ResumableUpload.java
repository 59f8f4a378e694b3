package dev.hapax.sdk;

import static java.util.stream.Collectors.toSet;

import dev.hapax.sdk.resume.Journal;
import dev.hapax.sdk.resume.PartedFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/**
 * One put of a file in parts. It joins only parts that are in the journal, that is, whose upload
 * was confirmed to this client. The host's listing can only make it send a part again.
 */
final class ResumableUpload {
  private static final int MAX_ROUNDS = 3;

  /** After these errors a retry would fail too, and the parts would only take up the quota. */
  private static final Set<String> FATAL_CODES =
      Set.of("precondition-failed", "quota-exceeded", "too-large", "no-such-bucket");

  private final FilePuts puts;
  private final Uploads uploads;
  private final UploadTarget target;
  private final PartedFile file;
  private final Journal journal;
  private final LongConsumer progress;

  ResumableUpload(
      FilePuts puts, UploadTarget target, PartedFile file, Journal journal, LongConsumer progress) {
    this.puts = puts;
    uploads = puts.client().uploads();
    this.target = target;
    this.file = file;
    this.journal = journal;
    this.progress = progress;
  }

  ObjectInfo run() throws IOException {
    Optional<Journal.Upload> useless =
        journal.upload().filter(upload -> !upload.terms().equals(target.termsFor(file)));
    if (useless.isPresent()) {
      puts.abort(useless.get());
      journal.clear();
    }
    for (int round = 1; ; round++) {
      try {
        ObjectInfo stored = round();
        journal.clear();
        return stored;
      } catch (HapaxException e) {
        if (round < MAX_ROUNDS && isOutOfStep(e)) {
          continue;
        }
        if (FATAL_CODES.contains(e.code()) && journal.upload().filter(puts::tryAbort).isPresent()) {
          journal.clear();
        }
        throw e;
      }
    }
  }

  private ObjectInfo round() throws IOException {
    Optional<Set<StoredPart>> listed = listedParts();
    if (listed.isEmpty() && journal.upload().isPresent()) {
      Optional<ObjectInfo> completed =
          hasEveryPart() ? target.storedObjectEqualTo(file) : Optional.empty();
      if (completed.isPresent()) {
        return completed.get();
      }
      puts.notices().accept("The server has dropped the earlier upload; starting afresh.");
      journal.clear();
    }
    target.requireConditions();
    if (journal.upload().isEmpty()) {
      String id = uploads.create(target.bucket(), target.key(), target.options()).id();
      journal.begin(new Journal.Upload(target.bucket(), id, target.termsFor(file)));
    } else {
      puts.notices()
          .accept(
              "Resuming %s/%s: %d of %d parts were sent before."
                  .formatted(target.bucket(), target.key(), journal.parts().size(), file.parts()));
    }
    MultipartUpload upload = target.upload(journal.upload().orElseThrow().id());
    sendMissing(upload, listed.orElse(Set.of()));
    requireUnchanged();
    return uploads.complete(upload, journal.parts());
  }

  private void sendMissing(MultipartUpload upload, Set<StoredPart> listed) throws IOException {
    for (int number = 1; number <= file.parts(); number++) {
      boolean there = journal.entry(number).filter(it -> listed.contains(it.part())).isPresent();
      if (there && isAsSent(number)) {
        progress.accept(file.endOf(number));
      } else {
        PartedFile.Part part = file.part(number, progress);
        StoredPart stored = uploads.putPart(upload, number, part);
        journal.add(stored, part.digest());
      }
    }
  }

  /** Reads all parts again, to show that they were all in the file at one moment. */
  private void requireUnchanged() throws IOException {
    try {
      if (!IntStream.rangeClosed(1, file.parts()).parallel().allMatch(this::isStillAsSent)) {
        throw PartedFile.changed();
      }
    } catch (UncheckedIOException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  private boolean isAsSent(int number) throws IOException {
    return journal.entry(number).orElseThrow().digest().equals(file.digestOf(number));
  }

  private boolean isStillAsSent(int number) {
    try {
      return isAsSent(number);
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  private boolean hasEveryPart() {
    return journal.parts().size() == file.parts();
  }

  /**
   * Returns whether the upload has gone or changed on the server. An abandoned attempt may still
   * have replaced a part, or completed the upload and so failed the next attempt's condition.
   */
  private boolean isOutOfStep(HapaxException failure) {
    return switch (failure.code()) {
      case "no-such-upload" -> true;
      case "invalid", "precondition-failed" ->
          hasEveryPart()
              && !listedParts().map(listed -> listed.containsAll(journal.parts())).orElse(false);
      default -> false;
    };
  }

  /** Returns empty if the journal has no upload, or the server no longer has it. */
  private Optional<Set<StoredPart>> listedParts() {
    try {
      return journal
          .upload()
          .map(upload ->
              uploads.parts(upload.bucket(), upload.id()).stream()
                  .map(part -> new StoredPart(part.number(), part.size(), part.etag()))
                  .collect(toSet()));
    } catch (HapaxException e) {
      if (e.code().equals("no-such-upload")) {
        return Optional.empty();
      }
      throw e;
    }
  }
}

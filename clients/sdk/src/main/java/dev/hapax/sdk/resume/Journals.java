package dev.hapax.sdk.resume;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A profile's journals: one for each token and object. The server's address is no part of the name,
 * since it may change with a restart.
 */
public final class Journals {
  private static final Duration LOCK_POLL = Duration.ofMillis(200);

  /** By default the server has dropped an upload of this age. */
  private static final Duration STALE_AFTER = Duration.ofDays(7);

  private final Path folder;
  private final String tokenId;
  private final Consumer<String> notices;

  public Journals(Path profile, String tokenId, Consumer<String> notices) {
    folder = profile.resolve("uploads");
    this.tokenId = tokenId;
    this.notices = notices;
  }

  /** Removes the journal of an upload that has been aborted, unless it is in use. */
  public void forget(String uploadId) {
    removeWhere(this::isOurs, (_, upload) -> upload.id().equals(uploadId));
  }

  /** Opens the object's journal, and waits while another put holds it. */
  public Journal open(String bucket, String key) throws IOException {
    for (boolean first = true; ; first = false) {
      Optional<LockedFile> file = LockedFile.tryOpen(folder, nameOf(bucket, key));
      if (file.isPresent()) {
        return new Journal(file.get());
      }
      if (first) {
        notices.accept("Waiting for another upload to " + bucket + "/" + key + " to end.");
      }
      try {
        Thread.sleep(LOCK_POLL);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("interrupted while waiting for another upload");
      }
    }
  }

  /** Aborts an upload that another put supersedes. The callback returns whether it is gone. */
  public void discard(String bucket, String key, Predicate<Journal.Upload> abort) {
    String name = nameOf(bucket, key);
    if (Files.exists(folder.resolve(name))) {
      removeWhere(name::equals, (_, upload) -> abort.test(upload));
    }
  }

  /** Removes old journals. Another token's upload is left for the server to drop. */
  public void discardStale(Predicate<Journal.Upload> abort) {
    long before = Instant.now().minus(STALE_AFTER).toEpochMilli();
    removeWhere(
        name -> folder.resolve(name).toFile().lastModified() < before,
        (name, upload) -> !isOurs(name) || abort.test(upload));
  }

  private void removeWhere(Predicate<String> named, BiPredicate<String, Journal.Upload> ended) {
    for (String name : names().stream().filter(named).toList()) {
      try {
        Optional<LockedFile> file = LockedFile.tryOpen(folder, name);
        if (file.isPresent()) {
          try (var journal = new Journal(file.get())) {
            if (journal.upload().filter(upload -> ended.test(name, upload)).isPresent()) {
              journal.clear();
            }
          }
        }
      } catch (IOException | Refusal e) {
        // A failed clean-up must not fail the caller's work.
        notices.accept("Kept the upload journal " + name + ": " + e.getMessage());
      }
    }
  }

  private List<String> names() {
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .map(file -> String.valueOf(file.getFileName()))
          .filter(name -> name.matches("[0-9a-f]{32}@[0-9a-f]+"))
          .toList();
    } catch (IOException e) {
      return List.of();
    }
  }

  private boolean isOurs(String name) {
    return name.endsWith("@" + tokenId);
  }

  private String nameOf(String bucket, String key) {
    return Bytes.hex(Bytes.sha256(ByteString.copyFromUtf8(bucket + "/" + key)).substring(0, 16))
        + "@"
        + tokenId;
  }
}

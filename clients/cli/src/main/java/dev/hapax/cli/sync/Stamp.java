package dev.hapax.cli.sync;

import dev.hapax.sdk.ObjectInfo;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** What sync compares. An edit that keeps the size still changes the time. */
record Stamp(long size, Instant modified) {
  static final String METADATA_NAME = "hapax-mtime";

  /** The time of the file that an object was made from, if sync made it. */
  static Optional<Instant> recordedIn(ObjectInfo object) {
    try {
      return Optional.ofNullable(object.metadata().get(METADATA_NAME)).map(Instant::parse);
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }

  static Stamp of(BasicFileAttributes file) {
    return new Stamp(file.size(), file.lastModifiedTime().toInstant());
  }

  /** On a file system that keeps whole seconds, a file this young can change and keep its time. */
  boolean mayHideAnEdit(Instant now) {
    boolean whole = modified.equals(modified.truncatedTo(ChronoUnit.SECONDS));
    return whole && Duration.between(modified, now).abs().toSeconds() < 2;
  }
}

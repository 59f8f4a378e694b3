package dev.hapax.sdk;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * What a backup leaves out, and how its snapshot is labelled.
 *
 * @param excludes patterns, of which the last that matches counts
 * @param excludesCaches whether to leave out what lies beside a {@code CACHEDIR.TAG}
 * @param logicalPath under which the one path is stored, such as that of a file system whose
 *     snapshot it is
 * @param isFull whether to read and send everything anew
 */
public record BackupOptions(
    List<String> excludes,
    boolean excludesCaches,
    boolean oneFileSystem,
    List<String> tags,
    Optional<String> host,
    Optional<Instant> time,
    Optional<Path> logicalPath,
    boolean isFull,
    boolean isDryRun) {
  public static final BackupOptions NONE =
      new BackupOptions(
          List.of(),
          false,
          false,
          List.of(),
          Optional.empty(),
          Optional.empty(),
          Optional.empty(),
          false,
          false);

  public BackupOptions {
    excludes = List.copyOf(excludes);
    tags = List.copyOf(tags);
  }

  public BackupOptions withExcludes(List<String> patterns) {
    return new BackupOptions(
        patterns, excludesCaches, oneFileSystem, tags, host, time, logicalPath, isFull, isDryRun);
  }

  public BackupOptions withoutCaches() {
    return new BackupOptions(
        excludes, true, oneFileSystem, tags, host, time, logicalPath, isFull, isDryRun);
  }

  public BackupOptions onOneFileSystem() {
    return new BackupOptions(
        excludes, excludesCaches, true, tags, host, time, logicalPath, isFull, isDryRun);
  }

  public BackupOptions withTags(List<String> labels) {
    return new BackupOptions(
        excludes, excludesCaches, oneFileSystem, labels, host, time, logicalPath, isFull, isDryRun);
  }

  public BackupOptions withHost(String name) {
    return new BackupOptions(
        excludes,
        excludesCaches,
        oneFileSystem,
        tags,
        Optional.of(name),
        time,
        logicalPath,
        isFull,
        isDryRun);
  }

  public BackupOptions withTime(Instant instant) {
    return new BackupOptions(
        excludes,
        excludesCaches,
        oneFileSystem,
        tags,
        host,
        Optional.of(instant),
        logicalPath,
        isFull,
        isDryRun);
  }

  public BackupOptions withLogicalPath(Path path) {
    return new BackupOptions(
        excludes,
        excludesCaches,
        oneFileSystem,
        tags,
        host,
        time,
        Optional.of(path),
        isFull,
        isDryRun);
  }

  public BackupOptions full() {
    return new BackupOptions(
        excludes, excludesCaches, oneFileSystem, tags, host, time, logicalPath, true, isDryRun);
  }

  public BackupOptions dryRun() {
    return new BackupOptions(
        excludes, excludesCaches, oneFileSystem, tags, host, time, logicalPath, isFull, true);
  }
}

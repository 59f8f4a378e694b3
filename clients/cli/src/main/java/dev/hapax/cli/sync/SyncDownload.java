package dev.hapax.cli.sync;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.hapax.cli.files.Downloads;
import dev.hapax.cli.files.TargetFolder;
import dev.hapax.cli.objects.Location;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Progress;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.ObjectStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.Collectors;

/** From a bucket to a folder. */
record SyncDownload(
    HapaxClient client, SyncSides sides, LocalTree local, SortedMap<String, Stamp> remote)
    implements SyncDirection {
  @Override
  public SyncPlan plan() {
    SyncPlan plan = SyncPlan.download(remote, local);
    // Where case or Unicode form does not count, a key may lead to a file listed under another
    // name.
    Set<Object> wanted =
        plan.candidates().stream()
            .filter(name -> !local.files().containsKey(name))
            .flatMap(name -> identityOf(name).stream())
            .collect(Collectors.toSet());
    List<String> surplus =
        plan.surplus().stream()
            .filter(name -> identityOf(name).filter(wanted::contains).isEmpty())
            .toList();
    return new SyncPlan(plan.candidates(), surplus, plan.skipped(), plan.refused());
  }

  private Optional<Object> identityOf(String name) {
    try {
      return Optional.ofNullable(
          Files.readAttributes(
                  sides.folder().resolve(name), BasicFileAttributes.class, NOFOLLOW_LINKS)
              .fileKey());
    } catch (IOException | InvalidPathException e) {
      return Optional.empty();
    }
  }

  @Override
  public long sizeOf(String name) {
    return requireNonNull(remote.get(name)).size();
  }

  @Override
  public boolean differs(String name) throws IOException {
    var _ = target().resolve(name);
    Stamp file = local.files().get(name);
    if (file == null || file.size() != sizeOf(name)) {
      return true;
    }
    Location object = sides.remote().child(name);
    return !timeOf(name, client.head(object.bucket(), object.key())).equals(file.modified());
  }

  @Override
  public void copy(String name, Progress progress) throws IOException {
    Location object = sides.remote().child(name);
    try (ObjectStream stream = client.get(object.bucket(), object.key())) {
      Path file = target().resolve(name);
      Files.createDirectories(requireNonNull(file.getParent()));
      Downloads.replace(file, progress.watch(stream), Optional.of(timeOf(name, stream.info())));
    }
  }

  @Override
  public void delete(String name) throws IOException {
    // Somebody may have written to it since it was listed.
    BasicFileAttributes now =
        Files.readAttributes(
            sides.folder().resolve(name), BasicFileAttributes.class, NOFOLLOW_LINKS);
    if (!Stamp.of(now).equals(local.files().get(name))) {
      throw Failure.failed("it changed during the sync, and is kept");
    }
    target().delete(name);
  }

  private TargetFolder target() {
    return new TargetFolder(sides.folder());
  }

  /** Failing a recorded time, the listing's: that of a read may have whole seconds only. */
  private Instant timeOf(String name, ObjectInfo object) {
    return Stamp.recordedIn(object).orElse(requireNonNull(remote.get(name)).modified());
  }
}

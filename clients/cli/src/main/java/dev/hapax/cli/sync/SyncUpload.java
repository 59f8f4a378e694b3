package dev.hapax.cli.sync;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.hapax.cli.objects.Location;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Progress;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.PutOptions;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.Optional;
import java.util.SortedMap;

/** From a folder to a bucket. */
record SyncUpload(
    HapaxClient client, SyncSides sides, LocalTree local, SortedMap<String, Stamp> remote)
    implements SyncDirection {
  @Override
  public SyncPlan plan() {
    return SyncPlan.upload(local, remote);
  }

  @Override
  public long sizeOf(String name) {
    return requireNonNull(local.files().get(name)).size();
  }

  @Override
  public boolean differs(String name) {
    Stamp file = requireNonNull(local.files().get(name));
    Stamp listed = remote.get(name);
    if (listed == null || listed.size() != file.size()) {
      return true;
    }
    Location object = sides.remote().child(name);
    return !Stamp.recordedIn(client.head(object.bucket(), object.key()))
        .equals(Optional.of(file.modified()));
  }

  @Override
  public void copy(String name, Progress progress) throws IOException {
    Path file = sides.folder().resolve(name);
    // Taken before the read, so that an edit during it shows as a difference next time.
    Stamp before = stampOf(file);
    PutOptions options =
        before.mayHideAnEdit(Instant.now())
            ? PutOptions.NONE
            : PutOptions.NONE.withMetadata(Stamp.METADATA_NAME, before.modified().toString());
    Location object = sides.remote().child(name);
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, NOFOLLOW_LINKS)) {
      client.putFile(object.bucket(), object.key(), channel, options, progress.ofOneFile());
    }
    if (!stampOf(file).equals(before)) {
      throw Failure.failed("it changed while it was being read; sync again");
    }
  }

  @Override
  public void delete(String name) {
    Location object = sides.remote().child(name);
    client.delete(object.bucket(), object.key());
  }

  private static Stamp stampOf(Path file) throws IOException {
    return Stamp.of(Files.readAttributes(file, BasicFileAttributes.class, NOFOLLOW_LINKS));
  }
}

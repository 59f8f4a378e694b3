package dev.hapax.sdk.backup.restore;

import dev.hapax.posix.Descriptor;
import dev.hapax.posix.FileStatus;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.backup.Entry;
import dev.hapax.sdk.backup.store.BlockFetcher;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/**
 * Makes an entry that has no blocks of its own: a link of either kind, a device, a pipe or a
 * socket.
 */
final class EntryTask implements BlockFetcher.Task {
  private final TargetFolder folder;
  private final Entry entry;
  private final Problems problems;
  private final Problems.Step maker;
  private final CompletableFuture<Boolean> outcome = new CompletableFuture<>();

  EntryTask(TargetFolder folder, Entry entry, Problems problems, Problems.Step maker) {
    this.folder = folder;
    this.entry = entry;
    this.problems = problems;
    this.maker = maker;
    folder.retain();
  }

  static void makeSpecial(TargetFolder folder, Entry entry, Problems problems) throws IOException {
    var placement = new Placement(folder, entry, /* takesLong= */ false);
    byte[] name = placement.initialName();
    if (FileStatus.isLink(entry.getMode())) {
      folder.descriptor().makeSymbolicLink(name, entry.getData().toByteArray());
    } else {
      folder
          .descriptor()
          .makeSpecial(name, FileStatus.typeOf(entry.getMode()) | 0600, entry.getSpecial());
    }
    try (Descriptor made = folder.descriptor().openPath(name)) {
      // Another user of the folder could have replaced the new entry with a hard link to any
      // file.
      FileStatus status = made.status();
      if (status.links() != 1 || status.identity().type() != FileStatus.typeOf(entry.getMode())) {
        throw new IOException("it was replaced during the restore");
      }
      Metadata.apply(made, entry, folder.path().resolve(entry.getName()), problems);
    }
    placement.commit();
  }

  /** Returns a future that tells whether the entry was restored. */
  CompletableFuture<Boolean> outcome() {
    return outcome;
  }

  @Override
  public void accept(byte[] nothing) {
    try {
      outcome.complete(problems.succeeds(folder.path().resolve(entry.getName()), maker));
    } finally {
      cancel();
    }
  }

  @Override
  public void damaged(Refusal damage) {
    cancel();
  }

  @Override
  public void cancel() {
    outcome.complete(false);
    folder.release();
  }
}

package dev.hapax.mount.folder;

import com.google.protobuf.ByteString;
import dev.hapax.mount.format.Backing;
import dev.hapax.mount.format.BackingFile;
import dev.hapax.mount.format.EncryptedFile;
import dev.hapax.mount.format.FileKeys;
import dev.hapax.mount.format.MetadataRekey;
import dev.hapax.mount.format.OuterKey;
import dev.hapax.posix.FileStatus;
import dev.hapax.posix.Libc;
import dev.hapax.protocol.Refusal;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Checks a backing folder, and changes its keys. Each can be cut short and run again. */
public record FolderMaintenance(BackingFolder folder, Consumer<String> problems) {
  private record Outcome(long files, boolean isClean) {}

  private interface Job {
    List<String> on(Backing file) throws IOException;
  }

  /** Checks every file. Like the other operations, it returns the number of files. */
  public long check() throws IOException {
    FileKeys keys = folder.keys(true);
    return onEveryFile(file -> new EncryptedFile(file, keys).check(/* reencrypt= */ false)).files();
  }

  /**
   * Changes the outer key, which rewrites only metadata.
   *
   * @param despiteProblems finish although some files stay under the old key
   */
  public long rekey(OuterKey next, boolean despiteProblems) throws IOException {
    folder.beginRekey(next);
    FileKeys old = folder.keysDuringRekey(true);
    Outcome outcome = onEveryFile(file -> MetadataRekey.run(file, old, next));
    if (!outcome.isClean() && !despiteProblems) {
      throw Refusal.damaged(
          "those stay under the old key; repair or remove them and run this again, or add --despite-problems");
    }
    folder.finishRekey(next);
    return outcome.files();
  }

  /** Changes the inner key. It rewrites every block in place, by the same commit as a mount. */
  public long reencrypt(ByteString innerKey) throws IOException {
    var _ = folder.keys(true);
    folder.useInnerKey(innerKey, /* keepOthers= */ true);
    FileKeys keys = folder.keys(true);
    Outcome outcome =
        onEveryFile(file -> {
          List<String> damaged = new EncryptedFile(file, keys).check(/* reencrypt= */ true);
          file.sync();
          return damaged;
        });
    // A damaged file may be put back from a backup, and then needs the old key.
    folder.useInnerKey(innerKey, /* keepOthers= */ !outcome.isClean());
    return outcome.files();
  }

  private Outcome onEveryFile(Job job) throws IOException {
    var files = new AtomicLong();
    var isClean = new AtomicBoolean(true);
    Consumer<String> report = problems.andThen(_ -> isClean.set(false));
    FolderWalk.run(
        folder,
        report,
        (backing, plain) -> {
          Instant modified = FileStatus.modifiedOf(backing);
          try (var file = new GrowingBacking(new BackingFile(backing, true))) {
            job.on(file).forEach(damage -> report.accept(plain + ": " + damage));
          } finally {
            if (!FileStatus.modifiedOf(backing).equals(modified)) {
              Libc.setModified(backing, modified);
            }
          }
          files.incrementAndGet();
        });
    return new Outcome(files.get(), isClean.get());
  }
}

package dev.hapax.sdk.trust;

import dev.hapax.protocol.Format;
import dev.hapax.protocol.backup.LogState;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/** The latest state of a bucket's backups that a profile has seen. */
public final class BackupPin {
  private final Path profile;
  private final Path file;

  BackupPin(Path profile, Path file) {
    this.profile = profile;
    this.file = file;
  }

  public Optional<LogState> read() {
    return PrivateFiles.read(file, Format.BACKUP_PIN, LogState.parser());
  }

  /** Returns false, and changes nothing, if another process has moved the pin since it was read. */
  public boolean advance(Optional<LogState> read, LogState next) {
    var isDone = new AtomicBoolean(next.equals(read.orElse(LogState.getDefaultInstance())));
    if (!isDone.get()) {
      PrivateFiles.locked(
          profile,
          () -> {
            if (read().equals(read)) {
              PrivateFiles.write(file, Format.BACKUP_PIN, next);
              isDone.set(true);
            }
          });
    }
    return isDone.get();
  }

  public void replace(LogState accepted) {
    PrivateFiles.locked(profile, () -> PrivateFiles.write(file, Format.BACKUP_PIN, accepted));
  }

  public void remove() {
    PrivateFiles.delete(file);
  }
}

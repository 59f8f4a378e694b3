package dev.hapax.sdk.trust;

import dev.hapax.protocol.Format;
import dev.hapax.protocol.backup.LogState;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;

/** The latest state of a bucket's backups that a profile has seen. */
public final class BackupPin {
  private final Path profile;
  private final Path file;

  public BackupPin(Path profile, Path file) {
    this.profile = profile;
    this.file = file;
  }

  /** Returns the pinned state, or that of an empty log if there is no pin. */
  public LogState read() {
    return PrivateFiles.read(file, Format.BACKUP_PIN, LogState.parser())
        .orElse(LogState.getDefaultInstance());
  }

  /** Moves the pin. Returns false, and changes nothing, if it is no longer at {@code from}. */
  public boolean advance(LogState from, LogState to) {
    var isDone = new AtomicBoolean(to.equals(from));
    if (!isDone.get()) {
      PrivateFiles.locked(
          profile,
          () -> {
            if (read().equals(from)) {
              PrivateFiles.write(file, Format.BACKUP_PIN, to);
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

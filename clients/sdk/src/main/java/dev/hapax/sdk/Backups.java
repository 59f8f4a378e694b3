package dev.hapax.sdk;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.sdk.backup.create.BackupRun;
import dev.hapax.sdk.backup.store.BackupBucket;
import dev.hapax.sdk.backup.store.Repository;
import dev.hapax.sdk.backup.upkeep.Accept;
import dev.hapax.sdk.backup.upkeep.Forget;
import dev.hapax.sdk.backup.upkeep.Verify;
import dev.hapax.sdk.transport.Failures;
import dev.hapax.sdk.trust.BackupPin;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * The snapshots of folders in one bucket, from {@link HapaxClient#backups}. Any number of machines
 * may work on it at once. A call fails as {@code untrusted} if the server has dropped, swapped or
 * rolled back anything that this profile has seen.
 */
public final class Backups {
  private final Repository repository;
  private final Path profile;

  Backups(BackupBucket bucket, BackupPin pin, ClientSettings settings) {
    repository = new Repository(bucket, pin, settings.notices());
    profile = settings.folder();
  }

  /**
   * Backs up the paths, on Linux only. A file that cannot be read or that changes is counted in
   * {@link SnapshotInfo#problems}. After an interruption, the same call sends only what is missing.
   *
   * @throws IOException if one of these very paths is missing, or none can be opened
   */
  public BackupResult create(List<Path> paths, BackupOptions options, BackupListener listener)
      throws IOException {
    try {
      requireLinux();
      return new BackupRun(repository, profile, options, listener).ofPaths(paths);
    } catch (Refusal refusal) {
      throw Failures.of(refusal);
    }
  }

  /**
   * Stores what the command prints as a file with this path.
   *
   * @throws IOException unless the command exits with 0; there is then no snapshot
   */
  public BackupResult createFromCommand(
      String path, ProcessBuilder command, BackupOptions options, BackupListener listener)
      throws IOException {
    try {
      return new BackupRun(repository, profile, options, listener).ofCommand(path, command);
    } catch (Refusal refusal) {
      throw Failures.of(refusal);
    }
  }

  /** Returns the snapshots that exist now. */
  public Snapshots snapshots() {
    return Failures.get(() -> new Snapshots(repository, profile));
  }

  /** Removes the matching snapshots that the policy does not keep, and frees their space. */
  public ForgetResult forget(KeepPolicy policy, SnapshotFilter filter, ForgetOptions options) {
    return Failures.get(() -> new Forget(repository, options).byPolicy(policy, filter));
  }

  /** Removes the snapshots with these ids, and frees their space. */
  public ForgetResult forget(List<String> ids, ForgetOptions options) {
    return Failures.get(() -> new Forget(repository, options).byIds(ids));
  }

  /**
   * Reads every snapshot's tree, and a random share of the data, from 0 to 100 percent. It names
   * each damaged file to the listener, and then fails as {@code damaged}.
   */
  public VerifyResult verify(double percentOfData, BackupListener listener) {
    return Failures.get(() -> new Verify(repository, percentOfData, listener).run());
  }

  /**
   * Accepts the server's present snapshots, as after a disaster recovery. Returns the ids of the
   * snapshots that this profile has seen, and that are gone.
   */
  public List<String> accept() {
    return Failures.get(() -> new Accept(repository).run());
  }

  static void requireLinux() {
    if (!System.getProperty("os.name").equals("Linux")) {
      throw new Refusal(Reason.NOT_IMPLEMENTED, "backing up and restoring folders needs Linux");
    }
  }
}

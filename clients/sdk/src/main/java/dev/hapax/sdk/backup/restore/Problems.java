package dev.hapax.sdk.backup.restore;

import dev.hapax.posix.ErrnoException;
import dev.hapax.sdk.BackupListener;
import dev.hapax.sdk.backup.tree.TreePath;
import java.io.IOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Names each file that could not be restored, and lets the rest go on. Safe to share between
 * threads.
 */
final class Problems {
  interface Step {
    void run() throws IOException;
  }

  /** Every further file would be fetched, only to fail in the same way. */
  private static final Set<Integer> HOPELESS = Set.of(ErrnoException.ENOSPC, ErrnoException.EDQUOT);

  private final BackupListener listener;
  private long count;
  private volatile @Nullable IOException hopeless;

  Problems(BackupListener listener) {
    this.listener = listener;
  }

  synchronized long count() {
    return count;
  }

  synchronized void report(TreePath path, String reason) {
    count++;
    listener.problem(path.toString(), reason);
  }

  /** Returns whether it has succeeded. */
  boolean succeeds(TreePath path, Step step) {
    try {
      step.run();
      return true;
    } catch (IOException e) {
      if (e instanceof ErrnoException known && HOPELESS.contains(known.errno())) {
        hopeless = new IOException("the restore has stopped: " + known.getReason(), e);
      }
      report(path, ErrnoException.reasonOf(e));
      return false;
    }
  }

  void attempt(TreePath path, Step step) {
    var _ = succeeds(path, step);
  }

  /** For metadata, which has limits of its own and so never ends the restore. */
  void attempt(TreePath path, String consequence, Step step) {
    try {
      step.run();
    } catch (IOException e) {
      report(path, consequence + ErrnoException.reasonOf(e));
    }
  }

  void requireHope() throws IOException {
    IOException failure = hopeless;
    if (failure != null) {
      throw failure;
    }
  }
}

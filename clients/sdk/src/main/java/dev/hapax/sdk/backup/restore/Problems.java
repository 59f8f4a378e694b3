package dev.hapax.sdk.backup.restore;

import dev.hapax.posix.ErrnoException;
import dev.hapax.sdk.BackupListener;
import dev.hapax.sdk.backup.tree.TreePath;
import java.io.IOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reports each file that cannot be restored, and lets the rest go on. It is thread-safe. */
final class Problems {
  interface Step {
    void run() throws IOException;
  }

  /** After these errors, every further file would be fetched only to fail in the same way. */
  private static final Set<Integer> FATAL_ERRORS =
      Set.of(ErrnoException.ENOSPC, ErrnoException.EDQUOT);

  private final BackupListener listener;
  private long count;
  private volatile @Nullable IOException fatalError;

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

  /** Runs the step, reports its failure if any, and returns whether it succeeded. */
  boolean succeeds(TreePath path, Step step) {
    try {
      step.run();
      return true;
    } catch (IOException e) {
      if (e instanceof ErrnoException known && FATAL_ERRORS.contains(known.errno())) {
        fatalError = new IOException("the restore has stopped: " + known.getReason(), e);
      }
      report(path, ErrnoException.reasonOf(e));
      return false;
    }
  }

  void attempt(TreePath path, Step step) {
    var _ = succeeds(path, step);
  }

  /** Runs a step that sets metadata. Metadata has its own limits, so no error here is fatal. */
  void attempt(TreePath path, String consequence, Step step) {
    try {
      step.run();
    } catch (IOException e) {
      report(path, consequence + ErrnoException.reasonOf(e));
    }
  }

  void throwIfFatal() throws IOException {
    IOException failure = fatalError;
    if (failure != null) {
      throw failure;
    }
  }
}

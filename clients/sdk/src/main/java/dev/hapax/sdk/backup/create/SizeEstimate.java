package dev.hapax.sdk.backup.create;

import com.google.protobuf.ByteString;
import dev.hapax.posix.Descriptor;
import dev.hapax.protocol.Refusal;
import dev.hapax.sdk.BackupListener;
import dev.hapax.sdk.BackupOptions;
import dev.hapax.sdk.backup.tree.TreePath;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Adds up the sizes of the files while a backup runs, for its progress bar. */
final class SizeEstimate implements SourceWalk.Visitor {
  private long bytes;

  private SizeEstimate() {}

  /** Starts the estimate. Interrupting the returned thread ends it. */
  static Thread start(
      Sources sources, BackupOptions options, Path journals, BackupListener listener) {
    return Thread.ofPlatform()
        .daemon()
        .start(() -> {
          var estimate = new SizeEstimate();
          try {
            new SourceWalk(options, journals, estimate).walk(sources);
            listener.total(estimate.bytes);
          } catch (IOException | Refusal e) {
            // The backup meets the same failure, and reports it.
          }
        });
  }

  @Override
  public void visit(SourceFile source) {
    bytes += source.status().identity().isFile() ? source.status().size() : 0;
  }

  @Override
  public void enter(SourceFile source, @Nullable Descriptor folder) {}

  @Override
  public void enterSynthetic(ByteString name) {}

  @Override
  public void leave() {}

  @Override
  public void problem(TreePath path, IOException cause) {}
}

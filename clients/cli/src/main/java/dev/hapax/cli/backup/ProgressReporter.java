package dev.hapax.cli.backup;

import dev.hapax.cli.output.Output;
import dev.hapax.cli.output.Progress;
import dev.hapax.sdk.BackupListener;

/** Shows a progress bar, and names each file that has a problem. */
class ProgressReporter implements BackupListener {
  private final Output output;
  private final Progress bar;
  private final boolean showsBar;

  ProgressReporter(Output output) {
    this.output = output;
    bar = new Progress(output, 0);
    showsBar = output.wantsProgress();
  }

  @Override
  public void problem(String path, String reason) {
    output.warn(path + ": " + reason);
    output.result(Output.fields("path", path, "problem", reason));
  }

  @Override
  public void progress(long bytes) {
    if (showsBar) {
      bar.advance(bytes);
    }
  }

  @Override
  public void total(long bytes) {
    bar.setTotal(bytes);
  }

  @Override
  public boolean wantsTotal() {
    return showsBar;
  }
}

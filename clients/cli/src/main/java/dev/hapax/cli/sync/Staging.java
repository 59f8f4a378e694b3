package dev.hapax.cli.sync;

import dev.hapax.cli.files.KeyPaths;
import dev.hapax.cli.files.TargetFolder;
import dev.hapax.cli.files.TemporaryPath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.Map;

/**
 * Holds a download whose name is taken, by a folder where it is a file or the reverse. It waits in
 * a temporary folder beside its place, so that nothing is deleted before its replacement is there.
 */
final class Staging {
  private final TargetFolder target;
  private final SyncReport report;
  private final Map<String, TemporaryPath> byObstructedName = new HashMap<>();

  Staging(TargetFolder target, SyncReport report) {
    this.target = target;
    this.report = report;
  }

  /** Returns where to write a name that is the obstructed one, or lies under it. */
  synchronized Path prepare(String obstructed, String name) throws IOException {
    TemporaryPath folder = byObstructedName.get(obstructed);
    if (folder == null) {
      folder = new TemporaryPath(target.resolve(SyncPlan.asOtherKind(obstructed)));
      var _ = folder.create(Files::createDirectory);
      byObstructedName.put(obstructed, folder);
    }
    return new TargetFolder(folder.path()).prepare(withinParent(obstructed, name));
  }

  /** Moves the downloads into their places if those have been cleared, or else drops them. */
  synchronized void finish(boolean deletedSurplus) {
    byObstructedName.forEach((name, folder) -> {
      try (folder) {
        if (deletedSurplus) {
          Path staged = new TargetFolder(folder.path()).pathOf(withinParent(name, name));
          Files.move(staged, target.resolve(name), StandardCopyOption.ATOMIC_MOVE);
        }
      } catch (IOException | RuntimeException e) {
        report.failed(name, e);
      }
    });
  }

  private static String withinParent(String obstructed, String name) {
    return name.substring(KeyPaths.parentOf(obstructed).length());
  }
}

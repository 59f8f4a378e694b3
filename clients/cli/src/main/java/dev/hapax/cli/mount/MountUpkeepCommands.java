package dev.hapax.cli.mount;

import dev.hapax.cli.files.SecretFiles;
import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.mount.folder.BackingFolder;
import dev.hapax.mount.folder.Decryption;
import dev.hapax.mount.folder.FolderMaintenance;
import dev.hapax.mount.keys.KeySources;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands on a backing folder that is not mounted. None needs FUSE. */
final class MountUpkeepCommands {
  private MountUpkeepCommands() {}

  /** A command on one folder. It prints each problem, and fails at its end if there was any. */
  abstract static class OnFolder implements Action {
    @Parameters(index = "0", paramLabel = "BACKING_DIR")
    Path backing = Path.of("");

    @Mixin MountKeyOptions keys = new MountKeyOptions();

    /** Returns the number of files. */
    abstract long run(FolderMaintenance upkeep, KeySources sources) throws IOException;

    boolean changesFolder() {
      return true;
    }

    @Override
    public final void runIn(Invocation invocation) throws IOException {
      Output output = invocation.output();
      try (BackingFolder folder =
          BackingFolder.open(backing, keys.outerKey(invocation), changesFolder())) {
        long files =
            run(
                new FolderMaintenance(folder, problem -> output.fail(Failure.failed(problem))),
                keys.sources(invocation));
        output.confirm(Output.fields("files", files), "went through " + files + " files");
      }
    }
  }

  @Command(
      name = "fsck",
      description = "Check every block, and finish the writes that a crash has cut short.")
  static final class Check extends OnFolder {
    @Override
    long run(FolderMaintenance upkeep, KeySources sources) throws IOException {
      return upkeep.check();
    }
  }

  @Command(name = "decrypt", description = "Write all files in the clear to an empty folder.")
  static final class Decrypt extends OnFolder {
    @Parameters(index = "1", paramLabel = "TARGET")
    Path target = Path.of("");

    @Option(
        names = "--check-metadata-only",
        description = "Write a changed block as it decrypts, to save the rest of its file.")
    boolean checksMetadataOnly;

    @Override
    boolean changesFolder() {
      return false;
    }

    @Override
    long run(FolderMaintenance upkeep, KeySources sources) throws IOException {
      return Decryption.run(upkeep.folder(), target, !checksMetadataOnly, upkeep.problems());
    }
  }

  @Command(
      name = "rekey",
      description =
          "Change the outer key. It rewrites metadata only; if it is cut short, run it again.")
  static final class Rekey extends OnFolder {
    @Option(names = "--to", required = true, paramLabel = "KEY")
    String next = "";

    @Option(
        names = "--despite-problems",
        description = "Finish although damaged or foreign files stay as they are.")
    boolean despiteProblems;

    @Override
    long run(FolderMaintenance upkeep, KeySources sources) throws IOException {
      return upkeep.rekey(sources.outer(next), despiteProblems);
    }
  }

  @Command(
      name = "reencrypt",
      description =
          "Change the inner key. It rewrites every block; if it is cut short, run it again.")
  static final class Reencrypt extends OnFolder {
    @Option(names = "--to", required = true, paramLabel = "KEY")
    String next = "";

    @Override
    long run(FolderMaintenance upkeep, KeySources sources) throws IOException {
      return upkeep.reencrypt(sources.inner(next));
    }
  }

  @Command(name = "keygen", description = "Write a new key file, for use with no server.")
  static final class NewKey implements Action {
    @Parameters(paramLabel = "FILE")
    Path file = Path.of("");

    @Override
    public void runIn(Invocation invocation) throws IOException {
      SecretFiles.create(file, KeySources.newKeyFile());
      invocation.output().confirm(Output.fields("file", file), "wrote the secret key to " + file);
    }
  }
}

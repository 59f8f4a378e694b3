package dev.hapax.cli.backup;

import picocli.CommandLine.Command;

@Command(
    name = "backup",
    description = "Keep snapshots of folders in a bucket, and bring them back.",
    subcommands = {
      CreateCommand.class,
      BrowseCommands.ListSnapshots.class,
      RestoreSnapshotCommand.class,
      BrowseCommands.ListFiles.class,
      BrowseCommands.Find.class,
      BrowseCommands.Diff.class,
      BrowseCommands.Dump.class,
      MountSnapshotsCommand.class,
      ForgetCommand.class,
      VerifyCommand.class,
      AcceptCommand.class
    })
public final class BackupCommands {}

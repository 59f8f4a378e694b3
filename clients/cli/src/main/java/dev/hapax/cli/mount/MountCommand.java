package dev.hapax.cli.mount;

import com.google.protobuf.ByteString;
import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.invocation.StopSignal;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.cli.output.RareWarnings;
import dev.hapax.mount.folder.BackingFolder;
import dev.hapax.mount.format.Layout;
import dev.hapax.mount.format.OuterKey;
import dev.hapax.mount.fuse.Mount;
import dev.hapax.mount.keys.KeySources;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "mount",
    description =
        "Mount a folder so that what is written there is encrypted, and can still be deduplicated by its storage. An empty folder is set up first.",
    sortOptions = false,
    subcommands = {
      MountUpkeepCommands.Check.class,
      MountUpkeepCommands.Decrypt.class,
      MountUpkeepCommands.Rekey.class,
      MountUpkeepCommands.Reencrypt.class,
      MountUpkeepCommands.NewKey.class
    })
public final class MountCommand implements Action {
  @Parameters(arity = "0..2", paramLabel = "BACKING_DIR MOUNTPOINT", hideParamSyntax = true)
  List<Path> folders = new ArrayList<>();

  @Mixin MountKeyOptions keys = new MountKeyOptions();

  @Option(
      names = "--inner-key",
      paramLabel = "KEY",
      description =
          "For a new folder; those with the same one share blocks: "
              + KeySources.FORMS
              + " (default: tenant, or the outer key's file).")
  Optional<String> inner = Optional.empty();

  @Option(names = "--encrypt-names", description = "For a new folder.")
  boolean encryptsNames;

  @Option(
      names = "--reserved-slots",
      paramLabel = "R",
      description =
          "For a new folder: fewer take less space, and make overwrites slower (1 to 62; default: 62).")
  Optional<Integer> reservedSlots = Optional.empty();

  @Option(
      names = "--check-metadata-only",
      description = "Read faster, and do not notice changed data.")
  boolean checksMetadataOnly;

  @Override
  public void runIn(Invocation invocation) throws IOException {
    if (folders.size() != 2) {
      throw Failure.usage(
          "give BACKING_DIR and MOUNTPOINT, or one of the commands in hapax mount --help");
    }
    Path backing = folders.get(0);
    Path mountPoint = folders.get(1);
    Mount.requirePossible(backing, mountPoint);
    boolean isNew = !BackingFolder.isOne(backing);
    if (isNew) {
      BackingFolder.requireEmpty(backing);
    }
    OuterKey outer = keys.outerKey(invocation);
    Optional<ByteString> innerKey =
        inner
            .or(() ->
                Optional.of(keys.outer.startsWith("file:") ? keys.outer : "tenant")
                    .filter(_ -> isNew))
            .map(keys.sources(invocation)::inner);
    if (isNew) {
      BackingFolder.create(
          backing,
          outer,
          innerKey.orElseThrow(),
          new Layout(reservedSlots.orElse(Layout.MAX_RESERVED_SLOTS)),
          encryptsNames);
    }
    try (BackingFolder folder = BackingFolder.open(backing, outer, /* changes= */ true)) {
      requireSameSettings(folder, innerKey);
      try (var mount =
          new Mount(
              folder, mountPoint, !checksMetadataOnly, new RareWarnings(invocation.output()))) {
        invocation
            .output()
            .result(Output.fields("mountPoint", mountPoint), backing + " is at " + mountPoint);
        StopSignal.awaitWhile(mount::isMounted);
      }
    }
  }

  private void requireSameSettings(BackingFolder folder, Optional<ByteString> innerKey) {
    if (!innerKey.map(folder::encryptsWith).orElse(true)) {
      throw Failure.usage("the folder has another inner key; hapax mount reencrypt changes it");
    }
    if ((encryptsNames && !folder.encryptsNames())
        || reservedSlots
            .filter(it -> it != folder.keys(true).layout().reservedSlots())
            .isPresent()) {
      throw Failure.usage("the folder was set up with another --encrypt-names or --reserved-slots");
    }
  }
}

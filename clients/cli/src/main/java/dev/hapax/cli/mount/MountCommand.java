package dev.hapax.cli.mount;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.invocation.StopSignal;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.cli.output.ThrottledWarnings;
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
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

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

  @Spec @Nullable CommandSpec spec;

  @Option(
      names = "--daemon",
      description = "Go on in the background, and return once the folder is mounted.")
  boolean isDaemon;

  @Mixin MountKeyOptions keys = new MountKeyOptions();

  @Option(
      names = "--inner-key",
      paramLabel = "KEY",
      description =
          "For a new folder; those with the same one share blocks: "
              + KeySources.FORMS
              + " (default: the outer key's file or KMIP key, or else profile).")
  Optional<String> inner = Optional.empty();

  @Option(names = "--encrypt-names", description = "The default for a new folder.")
  boolean encryptsNames;

  @Option(names = "--plain-names", description = "For a new folder: let the storage see the names.")
  boolean showsNames;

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
    if (encryptsNames && showsNames) {
      throw Failure.usage("--encrypt-names and --plain-names exclude each other");
    }
    Path backing = folders.get(0);
    Path mountPoint = folders.get(1);
    Mount.requirePossible(backing, mountPoint);
    if (isDaemon && !Daemon.isThisProcess()) {
      List<String> arguments =
          requireNonNull(spec).root().commandLine().getParseResult().originalArgs();
      Daemon daemon = Daemon.start(invocation, arguments, mountPoint);
      invocation
          .output()
          .confirm(
              Output.fields("mountPoint", mountPoint, "pid", daemon.pid(), "log", daemon.log()),
              "mounted %s on %s; its log is %s".formatted(backing, mountPoint, daemon.log()));
    } else {
      serve(invocation, backing, mountPoint);
    }
  }

  private void serve(Invocation invocation, Path backing, Path mountPoint) throws IOException {
    boolean isNew = !BackingFolder.isBackingFolder(backing);
    if (isNew) {
      BackingFolder.requireEmpty(backing);
    }
    OuterKey outer = keys.outerKey(invocation);
    Optional<ByteString> innerKey =
        inner
            .or(() ->
                Optional.of(keys.outer.startsWith("profile") ? "profile" : keys.outer)
                    .filter(_ -> isNew))
            .map(keys.sources(invocation)::inner);
    if (isNew) {
      BackingFolder.create(
          backing,
          outer,
          innerKey.orElseThrow(),
          new Layout(reservedSlots.orElse(Layout.MAX_RESERVED_SLOTS)),
          !showsNames);
    }
    try (BackingFolder folder = BackingFolder.open(backing, outer, /* changes= */ true)) {
      requireSameSettings(folder, innerKey);
      try (var mount =
          new Mount(
              folder,
              mountPoint,
              !checksMetadataOnly,
              new ThrottledWarnings(invocation.output()))) {
        if (isDaemon) {
          Daemon.reportMounted(invocation.output());
        } else {
          invocation
              .output()
              .result(Output.fields("mountPoint", mountPoint), backing + " is at " + mountPoint);
        }
        StopSignal.awaitWhile(mount::isMounted);
      }
    }
  }

  private void requireSameSettings(BackingFolder folder, Optional<ByteString> innerKey) {
    if (!innerKey.map(folder::encryptsWith).orElse(true)) {
      throw Failure.usage("the folder has another inner key; hapax mount reencrypt changes it");
    }
    if (folder.encryptsNames() ? showsNames : encryptsNames) {
      throw Failure.usage(
          "the folder was set up with %s names; to change that, copy its files to a new one"
              .formatted(folder.encryptsNames() ? "encrypted" : "plain"));
    }
    if (reservedSlots.filter(it -> it != folder.keys(true).layout().reservedSlots()).isPresent()) {
      throw Failure.usage("the folder was set up with another --reserved-slots");
    }
  }
}

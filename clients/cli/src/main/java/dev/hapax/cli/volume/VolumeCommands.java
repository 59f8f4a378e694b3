package dev.hapax.cli.volume;

import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.invocation.Quantities;
import dev.hapax.cli.output.Output;
import dev.hapax.cli.profile.Terminal;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.VolumeInfo;
import dev.hapax.sdk.Volumes;
import java.io.IOException;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "volume",
    description = "Manage block volumes, and serve one over NBD.",
    subcommands = {
      VolumeCommands.Create.class,
      VolumeCommands.ListAll.class,
      VolumeCommands.Resize.class,
      VolumeCommands.Snapshot.class,
      VolumeCommands.Clone.class,
      VolumeCommands.Remove.class,
      ServeVolumeCommand.class,
      VolumeKeyCommands.Share.class,
      VolumeKeyCommands.Rotate.class,
      VolumeKeyCommands.Accept.class
    })
public final class VolumeCommands {
  @Command(name = "create", description = "Make a volume. It takes no space until it is written.")
  static final class Create implements Action {
    @Parameters(paramLabel = "NAME")
    String name = "";

    @Option(
        names = "--size",
        required = true,
        paramLabel = "SIZE",
        converter = Quantities.Bytes.class,
        description = "A multiple of 4K, up to 64T.")
    long size;

    @Override
    public void runIn(Invocation invocation) throws IOException {
      Terminal.offerKey(invocation);
      run(invocation, it -> it.create(name, size), name, "made the volume ");
    }
  }

  @Command(
      name = "ls",
      description = "List the volumes and snapshots, with their sizes and written bytes.")
  static final class ListAll implements Action {
    @Override
    public void runIn(Invocation invocation) {
      try (HapaxClient client = invocation.client()) {
        for (VolumeInfo it : client.volumes().list()) {
          invocation
              .output()
              .result(
                  Output.fields(
                      "name",
                      it.name(),
                      "size",
                      it.size(),
                      "written",
                      it.written(),
                      "snapshot",
                      it.snapshot(),
                      "created",
                      it.created(),
                      "modified",
                      it.modified()),
                  "%15d %15d  %-8s  %s"
                      .formatted(
                          it.size(),
                          it.written(),
                          it.snapshot() ? "snapshot" : "volume",
                          it.name()));
        }
      }
    }
  }

  @Command(name = "resize", description = "Change a volume's size. Serve it anew to use that.")
  static final class Resize implements Action {
    @Parameters(paramLabel = "NAME")
    String name = "";

    @Option(
        names = "--size",
        required = true,
        paramLabel = "SIZE",
        converter = Quantities.Bytes.class)
    long size;

    @Option(
        names = "--shrink",
        description = "Allow a smaller size, which loses what lies past it and fences the writer.")
    boolean shrink;

    @Override
    public void runIn(Invocation invocation) {
      run(invocation, it -> it.resize(name, size, shrink), name, "resized the volume ");
    }
  }

  @Command(
      name = "snapshot",
      description = "Keep what has been flushed to a volume, read-only. Nothing is copied.")
  static final class Snapshot implements Action {
    @Parameters(index = "0", paramLabel = "VOLUME")
    String source = "";

    @Parameters(index = "1", paramLabel = "NAME")
    String name = "";

    @Override
    public void runIn(Invocation invocation) {
      run(invocation, it -> it.snapshot(source, name), name, "made the snapshot ");
    }
  }

  @Command(
      name = "clone",
      description = "Make a volume from another, or from a snapshot. Nothing is copied.")
  static final class Clone implements Action {
    @Parameters(index = "0", paramLabel = "SOURCE")
    String source = "";

    @Parameters(index = "1", paramLabel = "NAME")
    String name = "";

    @Override
    public void runIn(Invocation invocation) {
      run(invocation, it -> it.clone(source, name), name, "made the volume ");
    }
  }

  @Command(name = "rm", description = "Remove a volume or snapshot. Those made from it stay.")
  static final class Remove implements Action {
    @Parameters(paramLabel = "NAME")
    String name = "";

    @Override
    public void runIn(Invocation invocation) {
      run(invocation, it -> it.delete(name), name, "removed ");
    }
  }

  private static void run(
      Invocation invocation, Consumer<Volumes> change, String name, String done) {
    try (HapaxClient client = invocation.client()) {
      change.accept(client.volumes());
      invocation.output().confirm(Output.fields("volume", name), done + name);
    }
  }
}

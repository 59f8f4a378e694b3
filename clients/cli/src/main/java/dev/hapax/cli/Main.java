package dev.hapax.cli;

import com.google.protobuf.ByteString;
import dev.hapax.cli.admin.AdminCommands;
import dev.hapax.cli.backup.BackupCommands;
import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.invocation.StopSignal;
import dev.hapax.cli.mount.MountCommand;
import dev.hapax.cli.objects.CopyCommand;
import dev.hapax.cli.objects.GetCommand;
import dev.hapax.cli.objects.ListCommand;
import dev.hapax.cli.objects.MakeBucketCommand;
import dev.hapax.cli.objects.PutCommand;
import dev.hapax.cli.objects.RemoveCommand;
import dev.hapax.cli.objects.UploadCommands;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.cli.profile.AttestCommand;
import dev.hapax.cli.profile.KeyCommands;
import dev.hapax.cli.profile.ProfileCommands;
import dev.hapax.cli.proxy.ProxyCommand;
import dev.hapax.cli.sync.SyncCommand;
import dev.hapax.cli.tenant.AccessCommands;
import dev.hapax.cli.tenant.UsageCommand;
import dev.hapax.cli.versions.BucketCommands;
import dev.hapax.cli.versions.LegalHoldCommand;
import dev.hapax.cli.versions.RestoreVersionCommand;
import dev.hapax.cli.versions.RetentionCommand;
import dev.hapax.cli.versions.UndeleteCommand;
import dev.hapax.cli.volume.VolumeCommands;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import picocli.CommandLine;

/** The client's {@code hapax} command. */
public final class Main {
  private static final List<Map.Entry<String, Supplier<Object>>> COMMANDS =
      List.of(
          Map.entry("mb", MakeBucketCommand::new),
          Map.entry("backup", BackupCommands::new),
          Map.entry("put", PutCommand::new),
          Map.entry("get", GetCommand::new),
          Map.entry("ls", ListCommand::new),
          Map.entry("rm", RemoveCommand::new),
          Map.entry("sync", SyncCommand::new),
          Map.entry("cp", CopyCommand::new),
          Map.entry("restore", RestoreVersionCommand::new),
          Map.entry("undelete", UndeleteCommand::new),
          Map.entry("retention", RetentionCommand::new),
          Map.entry("legal-hold", LegalHoldCommand::new),
          Map.entry("bucket", BucketCommands::new),
          Map.entry("uploads", UploadCommands::new),
          Map.entry("usage", UsageCommand::new),
          Map.entry("attest", AttestCommand::new),
          Map.entry("key", KeyCommands::new),
          Map.entry("profile", ProfileCommands::new),
          Map.entry("access", AccessCommands::new),
          Map.entry("proxy", ProxyCommand::new),
          Map.entry("volume", VolumeCommands::new),
          Map.entry("mount", MountCommand::new),
          Map.entry("admin", AdminCommands::new),
          Map.entry("completion", CompletionCommand::new));

  private Main() {}

  public static void main(String[] arguments) {
    // The libraries' logs go nowhere, and SLF4J need not say so.
    System.setProperty("slf4j.internal.verbosity", "ERROR");
    // System.out would swallow a failed write.
    StopSignal.exit(
        run(
            System.getenv(),
            new FileOutputStream(FileDescriptor.out),
            new FileOutputStream(FileDescriptor.err),
            arguments));
  }

  static int run(
      Map<String, String> variables,
      OutputStream stdout,
      OutputStream stderr,
      String... arguments) {
    var invocation = new Invocation(variables, stdout, stderr);
    Output output = invocation.output();
    try {
      requireDecoded(arguments);
      CommandLine.ParseResult parsed = commandLine(invocation, arguments).parseArgs(arguments);
      CommandLine chosen = parsed.asCommandLineList().getLast();
      if (parsed.asCommandLineList().stream().anyMatch(CommandLine::isUsageHelpRequested)) {
        output.verbatim(chosen.getUsageMessage(CommandLine.Help.Ansi.OFF));
      } else if (parsed.isVersionHelpRequested()) {
        output.line("hapax " + Main.class.getPackage().getImplementationVersion());
      } else if (chosen.getCommand() instanceof Action action) {
        action.runIn(invocation);
      } else {
        throw new CommandLine.ParameterException(
            chosen, "choose a command: " + String.join(", ", chosen.getSubcommands().keySet()));
      }
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      output.fail(Failure.of(e));
    }
    return output.finish().number();
  }

  /** Registers only the named command, because reflecting on all of them would slow each start. */
  static CommandLine commandLine(Invocation invocation, String... arguments) {
    String first = commandOf(arguments);
    boolean known = COMMANDS.stream().anyMatch(command -> command.getKey().equals(first));
    var line = new CommandLine(invocation);
    for (var command : COMMANDS) {
      if (!known || command.getKey().equals(first)) {
        line.addSubcommand(command.getKey(), command.getValue().get());
      }
    }
    return line.setExpandAtFiles(false);
  }

  /** Returns the command's name, which may follow the global options. */
  private static String commandOf(String[] arguments) {
    int at = 0;
    while (at < arguments.length
        && arguments[at].matches("-q|--(quiet|json|(profile|retries)(=.*)?)")) {
      at += arguments[at].matches("--(profile|retries)") ? 2 : 1;
    }
    return at < arguments.length ? arguments[at] : "";
  }

  /** The JVM mangles an argument that it cannot decode, so two names could become one key. */
  private static void requireDecoded(String[] arguments) throws IOException {
    String all = String.join("", arguments);
    if (!"UTF-8".equals(System.getProperty("sun.jnu.encoding"))
        && all.chars().anyMatch(c -> c > 127)) {
      throw Failure.usage("names outside ASCII need a UTF-8 locale, such as LC_ALL=C.UTF-8");
    }
    // A key may really hold the replacement character, so only the raw bytes can tell.
    Path raw = Path.of("/proc/self/cmdline");
    if (all.contains("\uFFFD")
        && Files.exists(raw)
        && !ByteString.copyFrom(Files.readAllBytes(raw)).isValidUtf8()) {
      throw Failure.usage("an argument is not valid UTF-8");
    }
  }
}

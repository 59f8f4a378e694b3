package dev.hapax.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.lab.report.Text;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.function.Consumer;
import picocli.CommandLine;

/** {@code hapax lab}. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    // System.out would swallow a failed write.
    System.exit(run(System.in, new FileOutputStream(FileDescriptor.out), System.err, arguments));
  }

  static int run(InputStream stdin, OutputStream stdout, PrintStream stderr, String... arguments) {
    Consumer<String> progress =
        Boolean.getBoolean("hapax.stderr.terminal")
            ? step -> stderr.print("\r\033[K" + step)
            : _ -> {};
    try {
      var command = new LabCommand();
      CommandLine line =
          new CommandLine(command)
              .setExpandAtFiles(false)
              .setCaseInsensitiveEnumValuesAllowed(true);
      if (line.parseArgs(arguments).isUsageHelpRequested()) {
        stdout.write(line.getUsageMessage(CommandLine.Help.Ansi.OFF).getBytes(UTF_8));
      } else {
        command.run(stdin, stdout, progress);
      }
      return 0;
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      Failure failure = Failure.of(e);
      progress.accept("");
      stderr.println("hapax: " + Text.printable(failure.reason()));
      return failure.exitCode();
    }
  }
}

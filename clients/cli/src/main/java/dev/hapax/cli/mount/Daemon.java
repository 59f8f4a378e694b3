package dev.hapax.cli.mount;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.output.ExitCode;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.posix.Libc;
import dev.hapax.protocol.Bytes;
import dev.hapax.sdk.trust.PrivateFiles;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A mount in the background. Java cannot fork, so a second JVM runs the same command. */
record Daemon(long pid, Path log) {
  private static final String PROPERTY = "hapax.mount.daemon";
  private static final String MOUNTED = "mounted";

  /** Returns once the mount is live, or else fails with the second JVM's exit code. */
  static Daemon start(Invocation invocation, List<String> arguments, Path mountPoint)
      throws IOException {
    Path log = logOf(mountPoint, invocation.variables());
    long logged = Files.size(log);
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(
        List.of("-D" + PROPERTY + "=true", "-jar", System.getProperty("java.class.path")));
    command.addAll(arguments);
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectInput(new File("/dev/null"))
            .redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()));
    // The options in these variables are among the JVM's arguments already.
    builder.environment().keySet().removeAll(Set.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
    Process process = builder.start();
    boolean isMounted;
    try (BufferedReader printed = process.inputReader(UTF_8)) {
      isMounted = printed.lines().anyMatch(MOUNTED::equals);
    }
    if (!isMounted) {
      int status = process.onExit().join().exitValue();
      throw failure(status, messagesIn(log, logged), invocation.output());
    }
    messagesIn(log, logged).forEach(invocation.output()::warn);
    return new Daemon(process.pid(), log);
  }

  static boolean isThisProcess() {
    return Boolean.getBoolean(PROPERTY);
  }

  /** Detaches and tells the first process. Until this call, Ctrl-C ends both processes. */
  static void reportMounted(Output output) throws IOException {
    Libc.detach();
    output.line(MOUNTED);
  }

  private static Failure failure(int status, List<String> messages, Output output) {
    ExitCode code =
        Stream.of(ExitCode.values())
            .filter(it -> it.number() == status && it != ExitCode.OK)
            .findFirst()
            .orElse(ExitCode.FAILED);
    if (messages.isEmpty()) {
      return new Failure(code, "the mount's process ended with the status " + status);
    }
    messages.subList(0, messages.size() - 1).forEach(output::warn);
    return new Failure(code, messages.getLast());
  }

  private static List<String> messagesIn(Path log, long from) throws IOException {
    try (InputStream input = Files.newInputStream(log)) {
      input.skipNBytes(from);
      return new String(input.readAllBytes(), UTF_8)
          .lines()
          .map(it -> it.replaceFirst("^hapax: ", ""))
          .toList();
    }
  }

  /** Creates the log as owner-only, because its lines name files. */
  private static Path logOf(Path mountPoint, Map<String, String> variables) throws IOException {
    Path state = Path.of(variables.getOrDefault("XDG_STATE_HOME", ""));
    String home = variables.getOrDefault("HOME", System.getProperty("user.home"));
    Path folder = (state.isAbsolute() ? state : Path.of(home, ".local/state")).resolve("hapax");
    ByteString hash = Bytes.sha256(ByteString.copyFromUtf8(mountPoint.toRealPath().toString()));
    Path log =
        Files.createDirectories(folder, PrivateFiles.permissions(folder, "rwx------"))
            .resolve("mount-" + Bytes.hex(hash.substring(0, 4)) + ".log");
    Files.newByteChannel(
            log,
            Set.of(StandardOpenOption.CREATE, StandardOpenOption.APPEND),
            PrivateFiles.permissions(folder, "rw-------"))
        .close();
    return log;
  }
}

package dev.hapax.standalone.cli;

import dev.hapax.cli.CommandLoop;
import dev.hapax.standalone.fixture.Server;
import java.io.File;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * A {@link CommandLoop} in a test's folder. A process cannot change its folder, so each has its
 * own.
 */
final class ResidentClient {
  /** A test works in at most a few folders, and the loops of older tests are ended. */
  private static final int KEPT = 4;

  private static final LinkedHashMap<Path, ResidentClient> BY_LAST_USE = new LinkedHashMap<>();

  private final Process process;
  private final ObjectOutputStream commands;

  private ResidentClient(Path home) throws IOException {
    List<String> words = new ArrayList<>(Cli.java());
    Path testClasses = Path.of("target/test-classes").toAbsolutePath();
    words.addAll(
        List.of("-cp", Cli.JAR + File.pathSeparator + testClasses, CommandLoop.class.getName()));
    var builder =
        new ProcessBuilder(words)
            .directory(home.toFile())
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().clear();
    builder.environment().put("LC_ALL", "C.UTF-8");
    process = builder.start();
    commands = new ObjectOutputStream(process.getOutputStream());
  }

  static synchronized ResidentClient in(Path home) throws IOException {
    ResidentClient known = BY_LAST_USE.get(home);
    BY_LAST_USE.putLast(home, known == null ? new ResidentClient(home) : known);
    if (BY_LAST_USE.size() > KEPT) {
      BY_LAST_USE.pollFirstEntry().getValue().commands.close();
    }
    return BY_LAST_USE.lastEntry().getValue();
  }

  /** Returns the exit code, or -1 if the command has hung or has ended the JVM. */
  synchronized int run(Map<String, String> variables, String[] arguments) throws IOException {
    commands.writeObject(Map.copyOf(variables));
    commands.writeObject(arguments);
    commands.flush();
    CompletableFuture<Void> watchdog =
        CompletableFuture.runAsync(
            process::destroyForcibly,
            CompletableFuture.delayedExecutor(Server.PATIENCE.toSeconds(), TimeUnit.SECONDS));
    try {
      return process.getInputStream().read();
    } finally {
      watchdog.cancel(false);
    }
  }
}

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

/** A {@link CommandLoop}. A JVM cannot change its folder or its variables, so each pair has one. */
final class ResidentClient {
  /** A test works in at most a few folders, and the loops of older tests are ended. */
  private static final int KEPT = 4;

  private record Setting(Path home, Map<String, String> variables) {}

  private static final LinkedHashMap<Setting, ResidentClient> BY_LAST_USE = new LinkedHashMap<>();

  private final Process process;
  private final ObjectOutputStream commands;

  private ResidentClient(Path home, Map<String, String> variables) throws IOException {
    List<String> words = new ArrayList<>(Cli.java());
    Path testClasses = Path.of("target/test-classes").toAbsolutePath();
    words.addAll(
        List.of("-cp", Cli.JAR + File.pathSeparator + testClasses, CommandLoop.class.getName()));
    var builder =
        new ProcessBuilder(words)
            .directory(home.toFile())
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().clear();
    builder.environment().putAll(variables);
    process = builder.start();
    commands = new ObjectOutputStream(process.getOutputStream());
  }

  static synchronized ResidentClient in(Path home, Map<String, String> variables)
      throws IOException {
    var setting = new Setting(home, Map.copyOf(variables));
    ResidentClient known = BY_LAST_USE.get(setting);
    BY_LAST_USE.putLast(setting, known == null ? new ResidentClient(home, variables) : known);
    if (BY_LAST_USE.size() > KEPT) {
      BY_LAST_USE.pollFirstEntry().getValue().commands.close();
    }
    return BY_LAST_USE.lastEntry().getValue();
  }

  /** Returns the exit code, or -1 if the command has hung or has ended the JVM. */
  synchronized int run(String[] arguments) throws IOException {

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

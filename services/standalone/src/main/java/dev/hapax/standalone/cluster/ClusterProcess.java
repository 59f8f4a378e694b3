package dev.hapax.standalone.cluster;

import static java.util.Objects.requireNonNull;

import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Refusal;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One process of a local cluster. It can be started again after it has ended. */
public final class ClusterProcess implements AutoCloseable {
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(90);
  private static final Duration START_TIMEOUT = Duration.ofMinutes(5);

  private final String name;
  private final ProcessBuilder builder;
  private final Path log;
  private final BooleanSupplier serves;
  private volatile @Nullable Process process;

  ClusterProcess(String name, ProcessBuilder builder, Path log, BooleanSupplier serves) {
    this.name = name;
    this.builder =
        builder
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
    this.log = log;
    this.serves = serves;
  }

  public String name() {
    return name;
  }

  public List<String> command() {
    return List.copyOf(builder.command());
  }

  /** Puts a program before its command, such as one that enters another network namespace. */
  public void runUnder(List<String> launcher) {
    builder.command().addAll(0, launcher);
  }

  public long pid() {
    return requireNonNull(process).pid();
  }

  public ClusterProcess start() {
    try {
      process = builder.start();
      return this;
    } catch (IOException e) {
      throw Refusal.invalid(name + " cannot be started: " + e.getMessage());
    }
  }

  public boolean isAlive() {
    Process running = process;
    return running != null && running.isAlive();
  }

  public boolean isReady() {
    return isAlive() && serves.getAsBoolean();
  }

  public void awaitReady() {
    Waiting.until(
        () -> {
          Refusal.require(isAlive(), name + " has ended; see " + log);
          Waiting.pause(Duration.ofMillis(200), name);
          return serves.getAsBoolean();
        },
        START_TIMEOUT,
        name + ", whose log is " + log);
  }

  /** Sends SIGTERM, and SIGKILL if that takes too long. */
  public void stop() {
    Process running = process;
    if (running != null) {
      running.destroy();
      var _ =
          running
              .onExit()
              .completeOnTimeout(running, STOP_TIMEOUT.toSeconds(), TimeUnit.SECONDS)
              .join();
    }
    close();
  }

  /** Sends SIGKILL. */
  @Override
  public void close() {
    Process running = process;
    if (running != null) {
      var _ = running.destroyForcibly().onExit().join();
    }
  }
}

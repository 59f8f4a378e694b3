package dev.hapax.load.run;

import io.gatling.app.RunResult;
import io.gatling.app.RunResultProcessor;
import io.gatling.app.Runner;
import io.gatling.app.cli.GatlingArgsParser;
import io.gatling.commons.util.DefaultClock;
import io.gatling.core.actor.ActorSystem;
import io.gatling.core.cli.GatlingArgs;
import io.gatling.core.config.GatlingConfiguration;
import io.gatling.javaapi.core.PopulationBuilder;
import io.gatling.javaapi.core.Simulation;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Runs Gatling in this process, with the report as a step of its own and no version check. */
final class Engine {
  // Gatling makes a simulation from its class, on the calling thread, with no arguments.
  private static final ScopedValue<Supplier<List<PopulationBuilder>>> USERS =
      ScopedValue.newInstance();

  /** The simulation that Gatling sees. */
  public static final class Hapax extends Simulation {
    public Hapax() {
      setUp(USERS.get().get());
    }
  }

  private final GatlingConfiguration configuration = GatlingConfiguration.load();
  private final GatlingArgs arguments;

  Engine(String name, Path results) {
    String[] flags = {
      "--simulation", Hapax.class.getName(),
      "--run-description", name,
      "--results-folder", results.toAbsolutePath().toString()
    };
    arguments = new GatlingArgsParser(flags).parseArguments().swap().toOption().get();
  }

  RunResult run(Supplier<List<PopulationBuilder>> users) {
    // One loop is enough: it only hands operations to their threads.
    EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    try (ActorSystem actors = new ActorSystem()) {
      Runner runner =
          new Runner(actors, loop, new DefaultClock(), arguments, configuration) {
            @Override
            public void displayVersionWarning() {}
          };
      return ScopedValue.where(USERS, users).call(runner::run);
    } catch (Exception e) {
      // Scala throws checked exceptions unannounced, and reflection wraps those of the constructor.
      Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
      throw cause instanceof RuntimeException plain ? plain : new IllegalStateException(cause);
    } finally {
      loop.shutdownGracefully(0, 1, TimeUnit.SECONDS).syncUninterruptibly();
    }
  }

  void writeReport(RunResult result) {
    new RunResultProcessor(arguments, configuration).processRunResult(result);
  }
}

package dev.hapax.standalone.volume;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hapax.standalone.cli.Cli;
import dev.hapax.standalone.fixture.Server;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;

/** {@code hapax volume serve} as a child process. Closing kills it. */
record ServedVolume(Process process, String url, Path errors) implements AutoCloseable {
  private static final AtomicInteger RUNS = new AtomicInteger();

  /** The home is the command's. */
  static ServedVolume start(Cli cli, Path home, String arguments) throws IOException {
    String run = "serve-" + RUNS.incrementAndGet();
    Process process = cli.start("volume serve " + arguments, run);
    Path printed = home.resolve(run + ".out");
    await()
        .atMost(Server.PATIENCE)
        .until(() -> !process.isAlive() || Files.readString(printed).endsWith("\n"));
    Path errors = home.resolve(run + ".err");
    assertThat(Files.readString(printed)).as(Files.readString(errors)).contains(" is at ");
    return new ServedVolume(
        process, Files.readString(printed).strip().replaceFirst(".* is at ", ""), errors);
  }

  NbdClient connect() throws IOException {
    return new NbdClient(URI.create(url)).chooseDefaultExport();
  }

  /** Sends SIGTERM, and returns the exit code. */
  int stop() {
    process.toHandle().destroy();
    return process.onExit().join().exitValue();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}

package dev.hapax.standalone.mount;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hapax.standalone.cli.Cli;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * {@code hapax mount} as a child process, on the folder {@code mnt}. Closing unmounts it, come what
 * may.
 */
record Mounted(Cli.Service service, Shell shell) implements AutoCloseable {
  static Mounted on(Cli cli, Shell shell, String backing, String options) throws IOException {
    assumeTrue(Files.isWritable(Path.of("/dev/fuse")), "SKIPPED: a mount needs /dev/fuse");
    shell.run("mkdir -p mnt " + backing);
    return new Mounted(
        cli.serve(
            ("mount "
                    + shell.home().resolve(backing)
                    + " "
                    + shell.home().resolve("mnt")
                    + " "
                    + options)
                .strip()),
        shell);
  }

  String errors() throws IOException {
    return Files.readString(service.errors());
  }

  @Override
  public void close() throws IOException {
    try (service) {
      shell.run("fusermount3 -uz mnt || true");
      await().atMost(Server.PATIENCE).until(() -> !service.process().isAlive());
    }
  }
}

package dev.hapax.standalone.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hapax.sdk.ClientSettings;
import dev.hapax.standalone.fixture.ClassArchive;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.Server;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/** The packaged client as a child process, with a folder and a config of its own. */
public final class Cli {
  static final Path JAR =
      Path.of("../../clients/cli/target/hapax-cli.jar").toAbsolutePath().normalize();
  private static final List<String> JAVA =
      List.of(
          Path.of(System.getProperty("java.home"), "bin", "java").toString(),
          "-XX:+UseSerialGC",
          "-XX:TieredStopAtLevel=1",
          "-XX:-UsePerfData",
          "--enable-native-access=ALL-UNNAMED",
          "--sun-misc-unsafe-memory-access=allow");
  private static final AtomicInteger SERVICES = new AtomicInteger();

  /** Closing kills it. */
  public record Service(Process process, String url, Path errors) implements AutoCloseable {
    /** Sends SIGTERM, and returns the exit code. */
    public int stop() {
      process.toHandle().destroy();
      return process.onExit().join().exitValue();
    }

    @Override
    public void close() {
      process.destroyForcibly().onExit().join();
    }
  }

  public final Map<String, String> variables = new HashMap<>();

  /** Goes before the JVM's command. */
  public final List<String> launcher = new ArrayList<>();

  private final Path home;

  public Cli(Path home, Server server, String token) throws IOException {
    this.home = Files.createDirectories(home);
    variables.putAll(
        Map.of(
            "XDG_CONFIG_HOME",
            home.resolve("config").toString(),
            "LC_ALL",
            "C.UTF-8",
            "HAPAX_URL",
            server.url().toString(),
            "HAPAX_TOKEN",
            token,
            "HAPAX_ADMIN_TOKEN",
            server.admin().token(),
            "HAPAX_ALLOW_SIMULATED",
            "true"));
  }

  /** Gives the default profile a key, without the cost of a process. */
  public Cli withKey() {
    SdkSettings.withKey(ClientSettings.from(variables));
    return this;
  }

  /**
   * Splits the command at spaces, expects the exit code, and returns stdout. Commands with the same
   * folder and variables share a JVM, unless they have a launcher or start a daemon.
   */
  public String run(int exitCode, String command) throws Exception {
    if (!launcher.isEmpty() || command.contains("--daemon")) {
      return new String(pipe(exitCode, new byte[0], command), UTF_8);
    }
    int actual = ResidentClient.in(home, variables).run(command.split(" ", -1));
    assertThat(actual).as("%s, which said %s", command, errors()).isEqualTo(exitCode);
    return new String(Files.readAllBytes(home.resolve("last.out")), UTF_8);
  }

  public String field(String name, String command) throws Exception {
    return JsonMapper.shared().readTree(run(0, command + " --json")).required(name).stringValue();
  }

  /** Starts a command that serves, and returns once it has said where. */
  public Service serve(String command) throws IOException {
    String run = "service-" + SERVICES.incrementAndGet();
    Process process = start(command, run);
    Path printed = home.resolve(run + ".out");
    await()
        .atMost(Server.PATIENCE)
        .until(() -> !process.isAlive() || Files.readString(printed).endsWith("\n"));
    Path errors = home.resolve(run + ".err");
    assertThat(Files.readString(printed)).as(Files.readString(errors)).contains(" is at ");
    return new Service(
        process, Files.readString(printed).strip().replaceFirst(".* is at ", ""), errors);
  }

  /** The words that start the client. */
  public static List<String> program() throws IOException {
    return Stream.concat(java().stream(), Stream.of("-jar", JAR.toString())).toList();
  }

  static List<String> java() throws IOException {
    return Stream.concat(JAVA.stream(), ClassArchive.ofClient(JAVA, JAR).stream()).toList();
  }

  /** For a command that runs beside others. It prints to NAME.out and NAME.err. */
  public Process start(String command, String name) throws IOException {
    List<String> words = new ArrayList<>(launcher);
    words.addAll(program());
    words.addAll(List.of(command.split(" ", -1)));
    ProcessBuilder builder =
        new ProcessBuilder(words)
            .directory(home.toFile())
            .redirectOutput(home.resolve(name + ".out").toFile())
            .redirectError(home.resolve(name + ".err").toFile());
    builder.environment().clear();
    builder.environment().putAll(variables);
    return builder.start();
  }

  /** Runs the command in a process of its own. */
  public byte[] pipe(int exitCode, byte[] input, String command) throws Exception {
    Process process = start(command, "last");
    try {
      try (OutputStream stdin = process.getOutputStream()) {
        stdin.write(input);
      }
      assertThat(process.waitFor(Server.PATIENCE)).as(command + " ended").isTrue();
    } finally {
      process.destroyForcibly();
    }
    assertThat(process.exitValue()).as("%s, which said %s", command, errors()).isEqualTo(exitCode);
    return Files.readAllBytes(home.resolve("last.out"));
  }

  public String errors() throws IOException {
    return Files.readString(home.resolve("last.err"));
  }
}

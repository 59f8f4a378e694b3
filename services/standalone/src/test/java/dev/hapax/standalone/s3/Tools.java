package dev.hapax.standalone.s3;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Server;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The programs that people use with S3, told nothing but an endpoint and a key. */
final class Tools {
  private final Path home;
  private final Map<String, String> variables = new HashMap<>();
  private final URI url;

  Tools(Path home, URI url, String keyId, String secret) {
    this.home = home;
    this.url = url;
    variables.putAll(
        Map.of(
            "HOME",
            home.toString(),
            "PATH",
            System.getenv("PATH"),
            "LC_ALL",
            "C.UTF-8",
            "RESTIC_PASSWORD",
            "test",
            "RESTIC_REPOSITORY",
            "s3:" + url + "/backups"));
    variables.putAll(
        Map.of(
            "AWS_ACCESS_KEY_ID",
            keyId,
            "AWS_SECRET_ACCESS_KEY",
            secret,
            "AWS_DEFAULT_REGION",
            "us-east-1",
            "AWS_EC2_METADATA_DISABLED",
            "true"));
    Map.of(
            "TYPE",
            "s3",
            "PROVIDER",
            "Other",
            "ENDPOINT",
            url.toString(),
            "ACCESS_KEY_ID",
            keyId,
            "SECRET_ACCESS_KEY",
            secret)
        .forEach((name, value) -> variables.put("RCLONE_CONFIG_HAPAX_" + name, value));
  }

  /** Splits the command at spaces, expects it to succeed, and returns all that it printed. */
  String run(String command) throws Exception {
    return run(true, command);
  }

  String run(boolean succeeds, String command) throws Exception {
    List<String> words = new ArrayList<>(List.of(command.split(" ", -1)));
    switch (words.getFirst()) {
      case "aws" -> words.add(1, "--endpoint-url=" + url);
      case "s3cmd" ->
          words.addAll(
              1,
              List.of(
                  "--no-ssl",
                  "--host=" + url.getAuthority(),
                  "--host-bucket=" + url.getAuthority()));
      default -> {}
    }
    // bin/check installs them there, or else on PATH.
    Optional.ofNullable(System.getenv("HAPAX_S3_CLIENTS"))
        .ifPresent(folder -> words.set(0, folder + "/" + words.getFirst()));
    Path printed = home.resolve("printed.txt");
    ProcessBuilder builder =
        new ProcessBuilder(words)
            .directory(home.toFile())
            .redirectErrorStream(true)
            .redirectOutput(printed.toFile());
    builder.environment().clear();
    builder.environment().putAll(variables);
    Process process = builder.start();
    try {
      assertThat(process.waitFor(Server.PATIENCE)).as(command + " ended").isTrue();
    } finally {
      process.destroyForcibly();
    }
    String output = Files.readString(printed);
    assertThat(process.exitValue() == 0)
        .as("success of %s, which said %s", command, output)
        .isEqualTo(succeeds);
    return output;
  }
}

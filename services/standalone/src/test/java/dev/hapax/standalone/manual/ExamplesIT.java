package dev.hapax.standalone.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.hapax.standalone.cli.Cli;
import dev.hapax.standalone.fixture.Checkout;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** Runs the manual's commands. They collect and split, so the server is not the shared one. */
class ExamplesIT {
  private static final Path SCRIPTS = Path.of("src/test/resources/manual").toAbsolutePath();

  @TempDir static Path shared;
  private static Server server;
  @TempDir Path home;

  @BeforeAll
  static void start() throws IOException {
    server = new Server(shared).start("--shards", "1");
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  static Stream<Page> pages() throws IOException {
    return Page.all().stream().filter(it -> it.examples().stream().anyMatch(Example::runs));
  }

  @ParameterizedTest
  @MethodSource("pages")
  void thePageWorksAsWritten(Page page) throws IOException {
    String printed = shellOfNewTenant(page.toString()).run(scriptOf(page));

    assumeFalse(printed.contains("SKIPPED: "), printed);
    assertThat(printed).endsWith("The page has ended.\n");
  }

  @Test
  void aRefusedRequestInAPipeFailsItsPage() throws IOException {
    String block = "```sh\ncurl \"$HAPAX_URL/v1/buckets\" | cat\necho further\n```";
    Page page = Page.read(Files.writeString(home.resolve("wrong.md"), block));

    assertThat(shellOfNewTenant("wrong").fail(scriptOf(page)))
        .contains("401")
        .doesNotContain("further");
  }

  private static String scriptOf(Page page) {
    return page.examples().stream()
        .filter(Example::runs)
        .map(Example::script)
        .collect(
            Collectors.joining(
                "", "source \"$SCRIPTS/prelude.sh\"\n", "end_jobs; echo 'The page has ended.'"));
  }

  private Shell shellOfNewTenant(String name) throws IOException {
    JsonNode key =
        server
            .admin()
            .call("POST", "/v1/admin/tenants", "{'name':'" + name + "'}")
            .expect(201)
            .json();
    Path data = Files.createDirectory(home.resolve("data"));
    Files.copy(server.data().resolve("admin.env"), data.resolve("admin.env"));
    Files.writeString(
        data.resolve("tenant.env"),
        Files.readString(server.data().resolve("tenant.env"))
            .replace(ofDefault("HAPAX_TOKEN"), key.required("token").stringValue())
            .replace(ofDefault("AWS_ACCESS_KEY_ID"), key.required("accessKeyId").stringValue())
            .replace(
                ofDefault("AWS_SECRET_ACCESS_KEY"), key.required("secretAccessKey").stringValue()));
    return new Shell(
        home,
        List.of(
            "env",
            "-i",
            "HOME=" + home,
            "PATH=" + System.getenv("PATH"),
            "JAVA_HOME=" + System.getProperty("java.home"),
            "HAPAX_S3_CLIENTS=" + System.getenv().getOrDefault("HAPAX_S3_CLIENTS", ""),
            "CHECKOUT=" + Checkout.ROOT,
            "SCRIPTS=" + SCRIPTS,
            "CLIENT=" + String.join("\n", Cli.program())));
  }

  private static String ofDefault(String variable) {
    return server.variable("tenant.env", variable);
  }
}

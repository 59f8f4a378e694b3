package dev.hapax.standalone.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManualTest {
  @TempDir Path folder;

  @Test
  void theSettingsAreThoseOfTheCode() throws IOException {
    assertThat(Files.readString(SettingsPage.FILE))
        .withFailMessage("docs/operating/settings.md is out of date: run bin/settings")
        .isEqualTo(SettingsPage.text());
  }

  @Test
  void everyLinkResolves() throws IOException {
    assertThat(
            Page.all().stream()
                .flatMap(at -> Links.brokenIn(at).stream().map(it -> at + ": " + it)))
        .as("broken links")
        .isEmpty();
  }

  @Test
  void everyCommandAndFlagExists() throws IOException {
    assertThat(
            Page.all().stream()
                .flatMap(at -> Mentions.unknownIn(at).stream().map(it -> at + ": " + it)))
        .as("unknown commands and flags")
        .isEmpty();
  }

  @Test
  void aBrokenLinkIsFound() throws IOException {
    Page page =
        page(
            """
            # Kafka's `disk` use
            [a](#kafkas-disk-use) [b](page.md#other) [c](.) ![d](none.png) <img src="none.svg">
            """);

    assertThat(Links.brokenIn(page)).containsExactly("page.md#other", "none.png", "none.svg");
  }

  @Test
  void anUnknownCommandOrFlagIsFound() throws IOException {
    Page page =
        page(
            """
            Run `hapax admin sweep` or `bin/none`.

            <!-- not run: why -->
            ```sh
            bin/hapax serve --data data --colour=red  # --comment
            tar c . | hapax --profile p put - b/k \\
              --fast | grep --quiet
            ```
            """);

    assertThat(Mentions.unknownIn(page))
        .containsExactly(
            "hapax serve --colour", "hapax put --fast", "hapax admin sweep", "bin/none");
  }

  @Test
  void aBlockIsLeftOutOnlyForAReason() throws IOException {
    Page page = page("<!-- not run -->\n```sh\ntrue\n```");

    assertThatThrownBy(page::examples).hasMessageContaining("known comment");
  }

  private Page page(String text) throws IOException {
    return Page.read(Files.writeString(folder.resolve("page.md"), text));
  }
}

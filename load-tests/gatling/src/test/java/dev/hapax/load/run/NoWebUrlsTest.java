package dev.hapax.load.run;

import static org.assertj.core.api.Assertions.assertThatIOException;

import java.net.URI;
import org.junit.jupiter.api.Test;

class NoWebUrlsTest {
  @Test
  void gatlingCannotOpenAWebUrl() {
    // openConnection() connects to nothing by itself, so this stays local if it fails.
    assertThatIOException()
        .isThrownBy(() -> URI.create("https://127.0.0.1/").toURL().openConnection())
        .withMessageContaining("only its target");
  }
}

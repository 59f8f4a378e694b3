package dev.hapax.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.protocol.Enums;
import dev.hapax.protocol.jobs.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class OpenApiDocumentTest {
  @Test
  void theFileIsUpToDate() throws IOException {
    assertThat(Files.readString(OpenApiDocument.FILE))
        .withFailMessage("openapi.json is out of date; run bin/openapi")
        .isEqualTo(OpenApiDocument.text());
  }

  @Test
  void aJobMayBeOfEveryKindThatTheClusterRuns() {
    JsonNode kinds =
        JsonMapper.shared()
            .readTree(OpenApiDocument.FILE)
            .requiredAt("/components/schemas/Job/properties/kind/enum");
    assertThat(kinds.valueStream().map(JsonNode::stringValue))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(Job.Kind.values())
                .filter(it -> it != Job.Kind.UNRECOGNIZED && it.getNumber() > 0)
                .map(Enums::dashed)
                .toList());
  }
}

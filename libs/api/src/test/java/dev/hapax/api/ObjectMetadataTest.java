package dev.hapax.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.recipe.Metadata;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ObjectMetadataTest {
  @Test
  void metadataComesBackFromItsHeaders() {
    Metadata sent = ObjectMetadata.checked("text/plain; name=é", Map.of("Title", "ἅπαξ 🙂"));
    Map<String, String> headers = ObjectMetadata.toHeaders(sent);
    assertThat(headers).containsEntry("x-hapax-meta-title", "ἅπαξ 🙂");
    assertThat(ObjectMetadata.fromHeaders(headers.keySet(), headers::get)).isEqualTo(sent);
  }

  @Test
  void theLimitCountsBytes() {
    String fits = "é".repeat(4095);
    assertThat(ObjectMetadata.checked("t", Map.of("n", fits)).getUserOrThrow("n")).isEqualTo(fits);
    assertThatThrownBy(() -> ObjectMetadata.checked("é", Map.of("n", fits)))
        .hasMessageContaining("8193 bytes");
  }

  @Test
  void whatNoHeaderCouldCarryIsRefused() {
    for (Map<String, String> user :
        List.of(
            Map.of("", "v"),
            Map.of("é", "v"),
            Map.of("n", "1", "N", "2"),
            Map.of("n", " v"),
            Map.of("n", "a\nb"),
            Map.of("n", "\ud800"))) {
      assertThatThrownBy(() -> ObjectMetadata.checked("", user)).isInstanceOf(Refusal.class);
    }
  }
}

package dev.hapax.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hapax.protocol.Refusal;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TargetTest {
  @ParameterizedTest
  @CsvSource({
    "/a//b/../c, /a//b/../c, ''",
    "/a?b?c, /a, b?c",
    "http://localhost:1/a?b, /a, b",
    "/http://localhost/a, /http://localhost/a, ''"
  })
  void aTargetIsSplitAndNotNormalised(String sent, String path, String query) {
    assertThat(Target.of(sent)).isEqualTo(new Target(path, query));
  }

  @ParameterizedTest
  @CsvSource({"a+b, a+b", "%2f%2F, //", "%2525, %25", "%C3%A9, é", "Ã©, é", "%F0%90%80%80, 𐀀"})
  void decodingUndoesOneLayer(String encoded, String text) {
    assertThat(Target.decode(encoded)).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource({
    "%, hex",
    "a%4, hex",
    "%4g, hex",
    "%+1, hex",
    "%ff, UTF-8",
    "%C3, UTF-8",
    "%C0%AF, UTF-8",
    "%ED%A0%80, UTF-8"
  })
  void aBadEncodingIsRefused(String encoded, String cause) {
    assertThatThrownBy(() -> Target.decode(encoded))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining(cause);
  }

  @Test
  void aQueryIsReadAsAForm() {
    assertThat(Target.of("/?a=1+2%2B3&&b&c==%26").parameters())
        .isEqualTo(Map.of("a", "1 2+3", "b", "", "c", "=&"));
  }

  @Test
  void aRepeatedParameterIsRefused() {
    assertThatThrownBy(() -> Target.of("/?a=1&%61=2").parameters())
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("a twice");
  }
}

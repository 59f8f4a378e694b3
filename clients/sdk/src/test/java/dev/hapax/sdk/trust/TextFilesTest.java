package dev.hapax.sdk.trust;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.protocol.Armor;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.client.ClientKey;
import java.nio.charset.Charset;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextFilesTest {
  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void aKeyOpensAsAnEditorSavedIt(String charset) {
    ClientKey key = Keystore.generate();
    String line = Armor.encode(Format.CLIENT_KEY, key).replaceAll("(.{20})", "$1\u3000");
    byte[] file = ("\ufeff# 上海の鍵\r\n" + line + "\r\n").getBytes(Charset.forName(charset));

    assertThat(Armor.decode(Format.CLIENT_KEY, TextFiles.decode(file), ClientKey.parser()))
        .isEqualTo(key);
  }
}

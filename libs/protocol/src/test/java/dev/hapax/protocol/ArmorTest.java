package dev.hapax.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.keys.KeyPair;
import java.util.Locale;
import org.junit.jupiter.api.Test;

class ArmorTest {
  private static final KeyPair KEY =
      KeyPair.newBuilder().setPrivateKey(Bytes.sha256(ByteString.EMPTY)).build();
  private static final String PREFIX = "hapax-share-key-";
  private static final String TEXT = Armor.encode(Format.SHARE_KEY, KEY);

  @Test
  void aKeySurvivesMailAndEditors() {
    String mangled =
        "# a - comment\r\n \""
            + TEXT.toUpperCase(Locale.ROOT).replaceAll("(.{20})", "$1\r\n\t")
            + "\"\n";
    assertThat(TEXT).startsWith(PREFIX + "8101");
    assertThat(decode(mangled)).isEqualTo(KEY);
  }

  @Test
  void everyWrongDigitAndEveryCutIsNoticed() {
    for (int at = PREFIX.length(); at < TEXT.length(); at++) {
      String cut = TEXT.substring(0, at);
      String typo = cut + (TEXT.charAt(at) == '0' ? '1' : '0') + TEXT.substring(at + 1);
      assertThatThrownBy(() -> decode(cut)).hasMessageContaining("cut short or has a typing error");
      assertThatThrownBy(() -> decode(typo))
          .hasMessageContaining("cut short or has a typing error");
    }
  }

  @Test
  void anotherKindIsRefusedByName() {
    String owner = Armor.encode(Format.OWNER_KEY, KEY);
    assertThatThrownBy(() -> decode(owner))
        .hasMessageContainingAll("expected a share key", "owner key");
    assertThatThrownBy(() -> decode(owner.replace("owner", "share"))).isInstanceOf(Refusal.class);
    assertThatThrownBy(() -> decode("")).hasMessageContaining("not a Hapax share key");
  }

  private static KeyPair decode(String text) {
    return Armor.decode(Format.SHARE_KEY, text, KeyPair.parser());
  }
}

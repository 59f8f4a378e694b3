package dev.hapax.cli.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.posix.FileNames;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class KeyPathsTest {
  @ParameterizedTest
  @CsvSource({"6dfc, dir//m%FC", "25fc2b, dir//%25%FC+", "254643, dir/%FC", "c3bc5c, dir/ü\\"})
  void onlyANameThatIsNotUtf8IsEncoded(String hex, String key) {
    Path name = FileNames.pathOf(HexFormat.of().parseHex(hex));
    assertThat(KeyPaths.keyOf(Path.of("dir").resolve(name))).isEqualTo(key);
    assertThat(KeyPaths.namesOf(KeyPaths.lastPartOf(key))).containsExactly(name);
    assertThat(KeyPaths.parentOf(key)).isEqualTo("dir/");
    assertThat(KeyPaths.parentOf(key + "/")).isEqualTo("dir/");
  }

  @Test
  void everyNameComesBack() {
    var random = new Random(1);
    for (int i = 0; i < 2000; i++) {
      byte[] bytes = new byte[3 + random.nextInt(4)];
      for (int at = 0; at < bytes.length; at++) {
        int any = random.nextInt(1, 256);
        bytes[at] = (byte) (any == '/' ? '%' : any);
      }
      Path name = FileNames.pathOf(bytes);
      assertThat(FileNames.bytesOf(name)).isEqualTo(bytes);
      assertThat(KeyPaths.namesOf(KeyPaths.keyOf(name.resolve(name)))).containsExactly(name, name);
    }
  }
}

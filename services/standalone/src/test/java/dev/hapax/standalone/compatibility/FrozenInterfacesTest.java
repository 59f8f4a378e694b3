package dev.hapax.standalone.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.surface.Interface;
import dev.hapax.standalone.surface.Surface;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A program that was written against a release keeps working. */
class FrozenInterfacesTest {
  @ParameterizedTest
  @EnumSource
  void nothingThatAVersionOfferedHasBroken(Interface offered) throws IOException {
    Surface today = offered.today();
    assertThat(FrozenVersion.all()).isNotEmpty();
    for (FrozenVersion version : FrozenVersion.all()) {
      String frozen = Files.readString(version.folder().resolve(offered.fileName()));
      assertThat(frozen).isNotBlank();
      List<String> breaks = new ArrayList<>(Surface.parse(frozen).breaksIn(today));
      Path harmless = version.folder().resolve("harmless.txt");
      if (Files.exists(harmless)) {
        breaks.removeAll(Files.readAllLines(harmless));
      }
      assertThat(breaks)
          .withFailMessage(
              "These break programs that were written against %s (see docs/design/compatibility.md):%n%s",
              version, String.join("\n", breaks))
          .isEmpty();
    }
  }
}

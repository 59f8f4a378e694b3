package dev.hapax.cli.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hapax.cli.objects.Location;
import dev.hapax.cli.output.Failure;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class SyncSidesTest {
  @ParameterizedTest
  @CsvSource({
    "here,b/p,here,true",
    "b/p,here,here,false",
    "b/p,new,new,false",
    "./new,b/p,./new,true",
    "hapax://b/p,here,here,false"
  })
  void tellsTheSidesOfASyncApart(String source, String target, String folder, boolean upload) {
    assertThat(SyncSides.of(source, target, "here"::equals))
        .isEqualTo(new SyncSides(Path.of(folder), new Location("b", "p/"), upload));
  }

  @ParameterizedTest
  @CsvSource({"a,b", "./a,/b", "hapax://a,hapax://b"})
  void refusesUnclearSides(String source, String target) {
    assertThatThrownBy(() -> SyncSides.of(source, target, _ -> true)).isInstanceOf(Failure.class);
  }
}

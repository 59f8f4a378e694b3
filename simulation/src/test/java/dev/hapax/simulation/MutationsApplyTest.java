package dev.hapax.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@link MutationTest} is slow, so this tells every build when a change has broken a mutation. */
class MutationsApplyTest {
  @Test
  void everyEditFindsItsTextAndCompiles(@TempDir Path folder) throws IOException {
    List<Mutation.Edit> edits =
        Stream.of(Mutation.values()).flatMap(it -> it.edits.stream()).toList();
    var _ = new Mutant(edits, folder);
    assertThat(edits)
        .allSatisfy(edit ->
            assertThat(folder)
                .isDirectoryRecursivelyContaining("glob:**/" + edit.className() + ".class"));
  }
}

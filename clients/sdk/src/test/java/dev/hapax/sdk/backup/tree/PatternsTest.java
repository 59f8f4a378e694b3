package dev.hapax.sdk.backup.tree;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class PatternsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          *.tmp           | a/b/.x.tmp      | true
          *.tmp           | a.tmp/b         | false
          cache/x         | home/cache/x    | true
          cache/x         | cache/y/x       | false
          /etc            | etc             | true
          /etc            | old/etc         | false
          ./etc           | old/etc         | false
          a/**/z          | a/z             | true
          a/**/z          | a/b/c/z         | true
          /a/**           | a               | false
          /a/**           | a/b/c           | true
          a?c             | aüc             | true
          a*c             | a/c             | false
          [a-c]x          | bx              | true
          [!a-c]x         | bx              | false
          []^&]           | ^               | true
          f[[:digit:]]    | f7              | true
          f[[:xdigit:]]   | fg              | false
          a\\*            | ab              | false
          a\\*            | a*              | true
          a[1].txt        | a[1].txt        | true
          [draft-2]       | [draft-2]       | true
          a(b)+$.{c}[     | a(b)+$.{c}[     | true
          build/          | build           | false
          build/          | build/          | true
          *.o !keep.o     | keep.o          | false
          !keep.o *.o     | keep.o          | true
          * !/a !/a/**    | a/b/c           | false
          """)
  void matchesAsGitignoreDoes(String patterns, String path, boolean matches) {
    Patterns state = Patterns.of(List.of(patterns.split(" ", -1)));
    for (String name : Patterns.namesOf(path)) {
      state = state.after(ByteString.copyFromUtf8(name));
    }
    assertThat(state.matches(path.endsWith("/"), false)).isEqualTo(matches);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "/", "!", "."})
  void oneWithoutANameIsRefused(String pattern) {
    assertThatThrownBy(() -> Patterns.of(List.of(pattern))).hasMessageContaining("has no name");
  }
}

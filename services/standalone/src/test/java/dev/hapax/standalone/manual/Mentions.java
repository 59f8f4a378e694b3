package dev.hapax.standalone.manual;

import dev.hapax.standalone.fixture.Checkout;
import dev.hapax.standalone.surface.Commands;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.commonmark.node.Code;
import picocli.CommandLine.Model.CommandSpec;

/**
 * Looks up the scripts, {@code hapax} commands and flags that a page names, in blocks and in its
 * text.
 */
final class Mentions {
  private static final Pattern COMMAND =
      Pattern.compile("(?m)(?:^|[|;&(] *)(?:bin/)?hapax +((?:[^|;&#>()\\n]|\\|(?! ))*)");
  private static final Pattern SCRIPT = Pattern.compile("(?m)^bin/[\\w-]+");

  /** In its text, what starts with {@code hapax} is the label of a key. */
  private static final String WITH_LABELS = "formats.md";

  private Mentions() {}

  static List<String> unknownIn(Page page) {
    List<String> unknown = new ArrayList<>();
    Stream.concat(
            page.examples().stream().map(it -> it.text().replace("\\\n", " ")),
            page.all(Code.class)
                .filter(_ -> !page.file().endsWith(WITH_LABELS))
                .map(Code::getLiteral))
        .forEach(text -> {
          COMMAND.matcher(text).results().forEach(it -> lookUp(it.group(1), unknown));
          SCRIPT
              .matcher(text)
              .results()
              .map(it -> it.group())
              .filter(it -> !Files.exists(Checkout.ROOT.resolve(it)))
              .forEach(unknown::add);
        });
    return unknown;
  }

  private static void lookUp(String arguments, List<String> unknown) {
    String name = "hapax";
    String previous = "";
    for (String word : arguments.split("[\\s\\[\\]]+", -1)) {
      if (word.equals("--")) {
        // The rest belongs to another program.
        return;
      }
      CommandSpec command = Commands.ALL.get(name);
      String flag = word.replaceFirst("=.*", "");
      boolean isValue =
          command.optionsMap().containsKey(previous)
              && command.findOption(previous).arity().min() > 0;
      previous = word;
      if (isValue) {
        continue;
      }
      if (flag.matches("--?[a-zA-Z][\\w-]*") && !command.optionsMap().containsKey(flag)) {
        unknown.add(name + " " + flag);
      } else if (Commands.ALL.containsKey(name + " " + word)) {
        name += " " + word;
      } else if (word.matches("[a-z][a-z-]*") && command.positionalParameters().isEmpty()) {
        unknown.add(name + " " + word);
        return;
      }
    }
  }
}

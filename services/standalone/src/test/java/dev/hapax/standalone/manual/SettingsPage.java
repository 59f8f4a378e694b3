package dev.hapax.standalone.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.sdk.settings.Setting;
import dev.hapax.standalone.fixture.Checkout;
import dev.hapax.standalone.surface.Commands;
import dev.hapax.standalone.surface.Variables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Makes the manual's page of settings. {@code bin/settings} runs it. */
final class SettingsPage {
  static final Path FILE = Checkout.ROOT.resolve("docs/operating/settings.md");

  private static final Pattern STATED_DEFAULT = Pattern.compile(" ?\\(default: ([^)]+)\\)");
  private static final String HEAD =
      """
      # Settings

      <!-- bin/settings writes this page from the code. -->

      The variables, and the flags of [a server](#hapax-serve), [a cluster's programs](#hapax-ingest), [the lab](#hapax-lab) and
      [the client](#hapax). A `SIZE` is written as `64M`, and a `TIME` as `90s`, `30m`, `12h` or `7d`. [The chart](helm.md) has values of its own.
      """;

  private record Row(String name, String fallback, String meaning) {}

  /** Those that a profile cannot hold. */
  private static final List<Row> OTHER_VARIABLES =
      List.of(
          new Row("HAPAX_PROFILE", "`default`", "The client's profile."),
          new Row("XDG_CONFIG_HOME", "`~/.config`", "Profiles are in its folder `hapax`."),
          new Row(
              "XDG_RUNTIME_DIR",
              "",
              "Volumes' sockets are in its folder `hapax`, or without it in the profile's."),
          new Row(
              "XDG_STATE_HOME",
              "`~/.local/state`",
              "The logs of `hapax mount --daemon` are in its folder `hapax`."),
          new Row(
              "XDG_DATA_HOME",
              "`~/.local/share`",
              "Its folder `hapax/recovery` is the default of `--recovery-dir`."),
          new Row("HAPAX_LIBFUSE", "", "The path of `libfuse3.so.3`, if a mount does not find it."),
          new Row("HAPAX_LOG", "", "With `info`, `hapax serve` logs more than warnings."),
          new Row("HAPAX_ENCLAVE_IMAGE", "", "Under Gramine, the default of `--enclave-image`."),
          new Row("HAPAX_SEAWEEDFS", "", "For `hapax cluster`, the default of `--seaweedfs`."),
          new Row("HAPAX_JAVA_HOME", "", "The JDK 25 to use. Nothing else is then tried."),
          new Row(
              "HAPAX_JAVA_OPTS",
              "",
              "More JVM flags. Unless they say otherwise, a server has a heap of 1 GiB and the parallel collector."),
          new Row(
              "HAPAX_TRAIN",
              "",
              "With `false`, `hapax serve` makes no [AOT cache](server.md) for its next start."),
          new Row(
              "HAPAX_JDK_DIRS",
              "",
              "Folders of JDKs, colon-separated, to search in place of the usual ones."),
          new Row(
              "HAPAX_ADOPTIUM_API",
              "",
              "Where a missing JDK is downloaded from, into `.cache` or a release's cache. Conda is tried next."),
          new Row(
              "HAPAX_NODE_DIST", "", "In a checkout, where a missing Node.js is downloaded from."),
          new Row(
              "XDG_CACHE_HOME",
              "`~/.cache`",
              "[A release's cache](install.md#what-it-writes) is its folder `hapax`."));

  private SettingsPage() {}

  public static void main(String[] arguments) throws IOException {
    Files.writeString(FILE, text());
  }

  static String text() throws IOException {
    List<Row> ofClients =
        Stream.of(Setting.values())
            .map(it -> new Row(it.name(), code(it.fallback()), it.meaning()))
            .toList();
    assertThat(Stream.concat(ofClients.stream(), OTHER_VARIABLES.stream()).map(Row::name))
        .as("the variables that Setting.java and SettingsPage.java describe, and those in the code")
        .containsExactlyInAnyOrderElementsOf(Variables.read().keySet());
    var page = new StringBuilder(HEAD);
    page.append(
            "\n## Variables of clients\n\nThe SDK reads them too. [A profile](../using/cli.md#settings-and-profiles) can hold them.\n")
        .append(table("variable", ofClients))
        .append("\n## Other variables\n")
        .append(table("variable", OTHER_VARIABLES));
    Commands.ALL.forEach((name, command) -> page.append(section(name, command)));
    return page.toString();
  }

  private static String section(String name, CommandSpec command) {
    List<Row> rows =
        Stream.<ArgSpec>concat(
                command.positionalParameters().stream(),
                command.options().stream().filter(it -> !it.usageHelp() && !it.versionHelp()))
            .filter(it -> !it.inherited() && !it.hidden())
            .map(SettingsPage::rowOf)
            .toList();
    return "\n%s %s\n\n%s\n%s"
        .formatted(
            name.split(" ", -1).length > 2 ? "###" : "##",
            name,
            name.equals("hapax")
                ? "The client. Each command from here on takes these."
                : escaped(String.join(" ", command.usageMessage().description())),
            rows.isEmpty() ? "" : table("", rows));
  }

  /** A help text's own words on the default come first: they know what is worked out later. */
  private static Row rowOf(ArgSpec argument) {
    String name = argument.paramLabel();
    if (argument instanceof OptionSpec flag) {
      name = String.join(", ", flag.names()) + (flag.arity().max() > 0 ? " " + name : "");
    }
    Matcher stated = STATED_DEFAULT.matcher(String.join(" ", argument.description()));
    String fallback = code(Commands.defaultOf(argument).orElse(""));
    if (stated.find()) {
      fallback = stated.group(1).matches("none|.* .*") ? stated.group(1) : code(stated.group(1));
    }
    return new Row(
        name, argument.required() ? "required" : fallback, escaped(stated.replaceFirst("")));
  }

  private static String table(String title, List<Row> rows) {
    return rows.stream()
        .map(it -> Stream.of(code(it.name()), it.fallback(), it.meaning()))
        .map(cells -> cells.map(it -> it.replace("|", "\\|")).collect(Collectors.joining(" | ")))
        .map(it -> "| " + it + " |\n")
        .collect(Collectors.joining("", "\n| " + title + " | default | |\n|---|---|---|\n", ""));
  }

  private static String code(String text) {
    return text.isEmpty() ? "" : "`" + text + "`";
  }

  private static String escaped(String text) {
    return text.replaceAll("[*<]", "\\\\$0");
  }
}

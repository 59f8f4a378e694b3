package dev.hapax.lab.report;

import dev.hapax.lab.study.Results;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The report for a terminal. */
public final class TextReport {
  /** This matches as many whole words as fit in a line. */
  private static final Pattern LINE = Pattern.compile("(.{1,98}|\\S+)(?: |$)");

  private TextReport() {}

  public static String of(Results results) {
    return Section.of(results).stream().map(TextReport::of).collect(Collectors.joining("\n"));
  }

  private static String of(Section section) {
    var text = new StringBuilder(section.title()).append('\n');
    List<List<String>> table =
        section.table().stream().map(row -> row.stream().map(Text::printable).toList()).toList();
    for (List<String> row : table) {
      var line = new StringJoiner("  ", "  ", "\n");
      for (int column = 0; column < row.size(); column++) {
        String cell = row.get(column);
        String padding = " ".repeat(width(table, column) - cell.length());
        line.add(column < section.wordColumns() ? cell + padding : padding + cell);
      }
      text.append(line);
    }
    text.append(table.isEmpty() ? "" : "\n");
    section
        .notes()
        .forEach(it -> text.append(LINE.matcher(Text.printable(it)).replaceAll("  $1\n")));
    return section.command().isEmpty() ? text.toString() : text + "\n  " + section.command() + "\n";
  }

  private static int width(List<List<String>> table, int column) {
    return table.stream().mapToInt(row -> row.get(column).length()).max().orElse(0);
  }
}

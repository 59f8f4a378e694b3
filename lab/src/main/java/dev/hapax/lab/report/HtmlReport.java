package dev.hapax.lab.report;

import static dev.hapax.lab.report.Text.markup;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.hapax.lab.study.Family;
import dev.hapax.lab.study.Results;
import dev.hapax.lab.study.Row;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.ToDoubleFunction;

/** The report as one page that needs no other file and runs no script. It is also valid XML. */
public final class HtmlReport {
  private HtmlReport() {}

  public static String of(Results results) throws IOException {
    try (InputStream style = requireNonNull(HtmlReport.class.getResourceAsStream("report.css"))) {
      return """
      <!DOCTYPE html>
      <html lang="en">
      <head>
      <meta charset="utf-8"/>
      <meta name="viewport" content="width=device-width, initial-scale=1"/>
      <title>Hapax lab: leak against space</title>
      <style>
      %s</style>
      </head>
      <body>
      <h1>Leak against space</h1>
      %s%s</body>
      </html>
      """
          .formatted(
              new String(style.readAllBytes(), UTF_8),
              results.rows().isEmpty() ? "" : plots(results),
              Section.of(results).stream().map(HtmlReport::section).collect(joining()));
    }
  }

  private static String plots(Results results) {
    String plots =
        plot(results, "Divergence from uniform", "KL, bits", Axis::linear, Row::divergence)
            + plot(results, "The most frequent tag", "look-ups", Axis::ofCounts, Row::mostLookups);
    if (results.target() != null) {
      plots +=
          plot(
                  results,
                  "Frequency attack",
                  "chunks recovered",
                  Axis::ofCounts,
                  row -> requireNonNull(row.frequencyAttack()))
              + plot(
                  results,
                  "Locality attack",
                  "chunks recovered",
                  Axis::ofCounts,
                  row -> requireNonNull(row.localityAttack()));
    }
    return """
    <p>Lower and further left is better. Space and counts are on logarithmic scales.</p>
    <ul class="legend">
    %s</ul>
    <div class="plots">
    %s</div>
    """
        .formatted(
            results.rows().stream()
                .map(Row::family)
                .distinct()
                .map(HtmlReport::legend)
                .collect(joining()),
            plots);
  }

  private static String plot(
      Results results,
      String caption,
      String unit,
      BiFunction<String, Double, Axis> axis,
      ToDoubleFunction<Row> leak) {
    Axis up = axis.apply(unit, results.rows().stream().mapToDouble(leak).max().orElse(0));
    return "<figure><figcaption>%s</figcaption>\n%s</figure>\n"
        .formatted(caption, Plot.of(results.rows(), results.settings().budget(), up, leak));
  }

  private static String legend(Family family) {
    return "<li><svg viewBox=\"0 0 16 16\" aria-hidden=\"true\">%s</svg>%s%s</li>\n"
        .formatted(
            Marker.at(family, 8, 8, family.title()),
            family.title(),
            family.isBaseline() ? " (baseline)" : "");
  }

  private static String section(Section section) {
    var html = new StringBuilder(element("h2", section.title()));
    if (!section.table().isEmpty()) {
      html.append("<div class=\"scroll\"><table>\n");
      for (int row = 0; row < section.table().size(); row++) {
        html.append(row(section.table().get(row), row == 0 ? "th" : "td", section.wordColumns()));
      }
      html.append("</table></div>\n");
    }
    section.notes().forEach(note -> html.append(element("p", note)));
    return html + (section.command().isEmpty() ? "" : element("pre", section.command()));
  }

  private static String row(List<String> cells, String tag, int wordColumns) {
    var html = new StringBuilder("<tr>");
    for (int column = 0; column < cells.size(); column++) {
      String kind = column < wordColumns ? "" : " class=\"number\"";
      html.append("<%s%s>%s</%s>".formatted(tag, kind, markup(cells.get(column)), tag));
    }
    return html + "</tr>\n";
  }

  private static String element(String tag, String text) {
    return "<%s>%s</%s>\n".formatted(tag, markup(text), tag);
  }
}

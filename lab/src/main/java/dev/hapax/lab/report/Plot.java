package dev.hapax.lab.report;

import dev.hapax.lab.study.Family;
import dev.hapax.lab.study.Row;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** One measure of leak against space, as SVG. */
final class Plot {
  private static final int WIDTH = 560;
  private static final int HEIGHT = 380;
  private static final int LEFT = 88;
  private static final int RIGHT = WIDTH - 24;
  private static final int TOP = 28;
  private static final int BOTTOM = HEIGHT - 56;
  private static final double LETTER_WIDTH = 6.2;

  private record Box(double x, double y, double width, double height) {
    boolean overlaps(Box other) {
      return x < other.x + other.width
          && other.x < x + width
          && y < other.y + other.height
          && other.y < y + height;
    }
  }

  private final List<Row> rows;
  private final Axis across;
  private final Axis up;
  private final ToDoubleFunction<Row> leak;
  private final StringBuilder svg = new StringBuilder();
  private final List<Box> taken = new ArrayList<>();

  private Plot(List<Row> rows, Axis across, Axis up, ToDoubleFunction<Row> leak) {
    this.rows = rows;
    this.across = across;
    this.up = up;
    this.leak = leak;
  }

  static String of(List<Row> rows, double budget, Axis up, ToDoubleFunction<Row> leak) {
    double widest = rows.stream().mapToDouble(Row::byteBlowup).max().orElse(1);
    var across = Axis.ofBlowup("stored bytes, times exact's", Math.max(widest, budget));
    var plot = new Plot(rows, across, up, leak);
    plot.drawAxes(budget);
    for (Family family : Family.values()) {
      plot.drawSeries(family);
    }
    rows.forEach(plot::drawLabel);
    return "<svg viewBox=\"0 0 %s %s\" role=\"img\" aria-label=\"%s against space\">\n%s</svg>\n"
        .formatted(WIDTH, HEIGHT, up.title(), plot.svg);
  }

  private void drawAxes(double budget) {
    for (double tick : across.ticks()) {
      add("<path class=\"grid\" d=\"M%.1f %dV%d\"/>", x(tick), TOP, BOTTOM);
      text("middle", x(tick), BOTTOM + 22, Axis.label(tick));
    }
    for (double tick : up.ticks()) {
      add("<path class=\"grid\" d=\"M%d %.1fH%d\"/>", LEFT, y(tick), RIGHT);
      text("end", LEFT - 12, y(tick) + 4, Axis.label(tick));
    }
    add("<path class=\"budget\" d=\"M%.1f %dV%d\"/>", x(budget), TOP - 8, BOTTOM);
    text("middle", x(budget), TOP - 14, "budget");
    text("middle", (LEFT + RIGHT) / 2.0, HEIGHT - 10, across.title());
    add("<g transform=\"rotate(-90)\">");
    text("middle", -(TOP + BOTTOM) / 2.0, 12, up.title());
    add("</g>");
  }

  private void drawSeries(Family family) {
    List<Row> series =
        rows.stream()
            .filter(row -> row.family() == family)
            .sorted(Comparator.comparingDouble(Row::byteBlowup))
            .toList();
    if (series.size() > 1) {
      add(
          "<polyline class=\"%s\" points=\"%s\"/>",
          family.id(),
          series.stream()
              .map(row -> String.format(Locale.ROOT, "%.1f,%.1f", x(row), y(row)))
              .collect(Collectors.joining(" ")));
    }
    for (Row row : series) {
      String figures = Text.decimal(row.byteBlowup()) + ", " + Axis.label(leak.applyAsDouble(row));
      svg.append(Marker.at(family, x(row), y(row), row.name() + ": " + figures));
      taken.add(new Box(x(row) - 6, y(row) - 6, 12, 12));
    }
  }

  /**
   * Puts the label at the marker's first free corner. If none is free, only the tooltip shows it.
   */
  private void drawLabel(Row row) {
    if (row.parameter().isEmpty()) {
      return;
    }
    double width = LETTER_WIDTH * row.parameter().length();
    for (double top : List.of(y(row) - 17, y(row) + 6)) {
      for (double left : List.of(x(row) + 4, x(row) - 4 - width)) {
        var box = new Box(left, top, width, 10);
        if (left >= LEFT
            && left + width <= WIDTH
            && top + box.height <= BOTTOM
            && taken.stream().noneMatch(box::overlaps)) {
          taken.add(box);
          add(
              "<text class=\"label %s\" x=\"%.1f\" y=\"%.1f\">%s</text>",
              row.family().id(), left, top + 9, Text.markup(row.parameter()));
          return;
        }
      }
    }
  }

  private void text(String anchor, double x, double y, String text) {
    add("<text text-anchor=\"%s\" x=\"%.1f\" y=\"%.1f\">%s</text>", anchor, x, y, text);
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency of its own.
  private void add(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }

  private double x(Row row) {
    return x(row.byteBlowup());
  }

  private double x(double blowup) {
    return LEFT + (RIGHT - LEFT) * across.position(blowup);
  }

  private double y(Row row) {
    return y(leak.applyAsDouble(row));
  }

  private double y(double value) {
    return BOTTOM - (BOTTOM - TOP) * up.position(value);
  }
}

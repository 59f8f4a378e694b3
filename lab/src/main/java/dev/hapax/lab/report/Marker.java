package dev.hapax.lab.report;

import dev.hapax.lab.study.Family;
import java.util.Locale;

/** Each family has a shape as well as a colour. Markers are outlines, since many overlap. */
final class Marker {
  private static final String CIRCLE = "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0";
  private static final String SQUARE = "M-4.5-4.5h9v9h-9z";
  private static final String DIAMOND = "M0-6.5 6.5 0 0 6.5-6.5 0z";
  private static final String UP = "M0-6 5.5 4.5h-11z";
  private static final String DOWN = "M0 6 5.5-4.5h-11z";

  private Marker() {}

  /** The tooltip is plain text. */
  static String at(Family family, double x, double y, String tooltip) {
    return String.format(
        Locale.ROOT,
        "<path class=\"marker %s\" transform=\"translate(%.1f %.1f)\" d=\"%s\">"
            + "<title>%s</title></path>\n",
        family.id(),
        x,
        y,
        shape(family),
        Text.markup(tooltip));
  }

  private static String shape(Family family) {
    return switch (family) {
      case CONVERGENT -> "M-5-5 5 5M-5 5 5-5";
      case RANDOM -> "M-6 0h12M0-6v12";
      case MINHASH -> "M0-6v12M-5-3 5 3M-5 3 5-3";
      case EXACT, TUNED -> CIRCLE;
      case NO_TOP_K, EPOCH -> SQUARE;
      case DUMMIES -> DIAMOND;
      case ESTIMATED -> UP;
      case EPOCH_EXACT -> DOWN;
    };
  }
}

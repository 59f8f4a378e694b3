package dev.hapax.lab.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleUnaryOperator;

/** A scale from its first tick to its last. */
record Axis(String title, List<Double> ticks, DoubleUnaryOperator scale) {
  private static final int MOST_STEPS = 6;

  /** Most policies lie within a few percent of 1, while random keys may take ten times as much. */
  static Axis ofBlowup(String title, double highest) {
    List<Double> ticks = new ArrayList<>(List.of(1.0, 1.02, 1.05, 1.1, 1.2, 1.5, 2.0, 3.0, 5.0));
    while (ticks.getLast() < highest) {
      ticks.add(Math.pow(10, Math.floor(Math.log10(ticks.getLast())) + 1));
    }
    while (ticks.size() > 2 && ticks.get(ticks.size() - 2) >= highest) {
      ticks.removeLast();
    }
    return new Axis(title, ticks, blowup -> Math.log1p((blowup - 1) / 0.03));
  }

  /** Returns an axis from 0, in steps of 1, 2 or 5 times a power of ten. */
  static Axis linear(String title, double highest) {
    double top = highest > 0 ? highest : 1;
    double power = Math.pow(10, Math.floor(Math.log10(top / MOST_STEPS)));
    double least = top / MOST_STEPS / power;
    double step = power * (least <= 1 ? 1 : least <= 2 ? 2 : least <= 5 ? 5 : 10);
    List<Double> ticks = new ArrayList<>(List.of(0.0));
    while (ticks.getLast() < top) {
      ticks.add(ticks.size() * step);
    }
    return new Axis(title, ticks, value -> value);
  }

  /** Returns an axis of powers of ten, with room for 0 below them. */
  static Axis ofCounts(String title, double highest) {
    List<Double> ticks = new ArrayList<>(List.of(0.0, 1.0, 10.0));
    while (ticks.getLast() < highest) {
      ticks.add(10 * ticks.getLast());
    }
    return new Axis(title, ticks, count -> Math.log1p(3 * count));
  }

  /** Returns the value's position on the axis, from 0 to 1. */
  double position(double value) {
    return scale.applyAsDouble(value) / scale.applyAsDouble(ticks.getLast());
  }

  static String label(double tick) {
    return tick >= 1000
        ? Text.count(Math.round(tick))
        : BigDecimal.valueOf(tick).round(new MathContext(3)).stripTrailingZeros().toPlainString();
  }
}

package dev.hapax.sdk;

/** How long a bucket retains each new version. One of days and years is 0. */
public record DefaultRetention(RetentionMode mode, int days, int years) {
  public static DefaultRetention ofDays(RetentionMode mode, int days) {
    return new DefaultRetention(mode, days, 0);
  }

  public static DefaultRetention ofYears(RetentionMode mode, int years) {
    return new DefaultRetention(mode, 0, years);
  }
}

package dev.hapax.sdk.backup.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.sdk.KeepPolicy;
import dev.hapax.sdk.SnapshotInfo;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class KeepRulesTest {
  private static final ZonedDateTime NOW =
      ZonedDateTime.parse("2027-01-10T12:00:00+01:00[Europe/Berlin]");

  private final List<SnapshotInfo> snapshots = new ArrayList<>();

  @Test
  void eachRuleKeepsTheNewestOfItsPeriods() {
    add(
        "a",
        "2025-06-01T10:00",
        "2026-11-30T10:00",
        "2026-12-27T10:00",
        "2026-12-31T10:00",
        "2027-01-03T10:00",
        "2027-01-09T10:00",
        "2027-01-09T11:00",
        "2027-01-09T11:30");

    assertThat(kept(KeepPolicy.ofLast(2))).containsExactly(6, 7);
    assertThat(kept(new KeepPolicy(0, 2, 0, 0, 0, 0, Duration.ZERO))).containsExactly(5, 7);
    assertThat(kept(new KeepPolicy(0, 0, 2, 0, 0, 0, Duration.ZERO))).containsExactly(4, 7);
    assertThat(kept(new KeepPolicy(0, 0, 0, 3, 0, 0, Duration.ZERO)))
        .as("a week spans the new year")
        .containsExactly(2, 4, 7);
    assertThat(kept(new KeepPolicy(0, 0, 0, 0, 3, 0, Duration.ZERO))).containsExactly(1, 3, 7);
    assertThat(kept(new KeepPolicy(1, 0, 0, 0, 0, 9, Duration.ZERO))).containsExactly(0, 3, 7);
  }

  @Test
  void aDayEndsAtLocalMidnight() {
    add("a", "2027-01-08T22:30", "2027-01-08T23:30", "2027-01-09T08:00");
    assertThat(kept(new KeepPolicy(0, 0, 7, 0, 0, 0, Duration.ZERO))).containsExactly(0, 2);
  }

  @Test
  void aMachineThatHasStoppedKeepsItsLastDays() {
    add("stopped", "2020-01-01T00:00", "2020-03-01T00:00", "2020-03-02T00:00");
    add("running", "2027-01-09T00:00");
    assertThat(kept(new KeepPolicy(0, 0, 0, 0, 0, 0, Duration.ofDays(7)))).containsExactly(1, 2, 3);
  }

  @Test
  void falseDatesTakeNoRealSnapshotsPlace() {
    add("a", "2027-01-07T02:00", "2027-01-08T02:00", "2027-01-09T02:00");
    add("a", "2027-01-07T22:00", "2027-01-08T22:00", "2030-01-01T00:00", "2031-01-01T00:00");

    assertThat(kept(new KeepPolicy(0, 0, 3, 0, 0, 0, Duration.ZERO))).contains(0, 1, 2);
    assertThat(kept(new KeepPolicy(0, 0, 0, 0, 0, 0, Duration.ofDays(2)))).contains(0, 1, 2);
  }

  private void add(String host, String... times) {
    for (String time : times) {
      snapshots.add(
          new SnapshotInfo(
              "", Instant.parse(time + ":00Z"), host, List.of("/"), List.of(), 0, 0, 0));
    }
  }

  private List<Integer> kept(KeepPolicy policy) {
    List<List<String>> reasons = KeepRules.reasons(snapshots, policy, NOW);
    return IntStream.range(0, reasons.size())
        .filter(i -> !reasons.get(i).isEmpty())
        .boxed()
        .toList();
  }
}

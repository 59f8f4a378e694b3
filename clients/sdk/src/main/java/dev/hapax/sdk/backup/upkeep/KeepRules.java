package dev.hapax.sdk.backup.upkeep;

import dev.hapax.sdk.KeepPolicy;
import dev.hapax.sdk.SnapshotInfo;
import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Applies a policy to the snapshots of each host and list of paths. */
final class KeepRules {
  private record Rule(String name, int count, Function<ZonedDateTime, Object> periodOf) {}

  private KeepRules() {}

  /**
   * Returns why each is kept, by its position in the list. One without a reason is not.
   *
   * @param snapshots oldest first
   */
  static List<List<String>> reasons(
      List<SnapshotInfo> snapshots, KeepPolicy policy, ZonedDateTime now) {
    List<List<String>> reasons =
        Stream.<List<String>>generate(ArrayList::new).limit(snapshots.size()).toList();
    Map<List<Object>, List<Integer>> groups = new HashMap<>();
    for (int i = snapshots.size() - 1; i >= 0; i--) {
      SnapshotInfo snapshot = snapshots.get(i);
      if (snapshot.time().isAfter(now.toInstant())) {
        // It must not take the place of a real one, as a wrong clock or an intruder would have it.
        reasons.get(i).add("dated in the future");
      } else {
        groups
            .computeIfAbsent(List.of(snapshot.host(), snapshot.paths()), _ -> new ArrayList<>())
            .add(i);
      }
    }
    for (List<Integer> newestFirst : groups.values()) {
      newestFirst.stream().limit(policy.last()).forEach(i -> reasons.get(i).add("last"));
      for (Rule rule : rulesOf(policy)) {
        Set<Object> periods = new HashSet<>();
        for (int i : newestFirst) {
          if (periods.size() < rule.count()
              && periods.add(
                  rule.periodOf().apply(snapshots.get(i).time().atZone(now.getZone())))) {
            reasons.get(i).add(rule.name());
          }
        }
      }
      Instant newest = snapshots.get(newestFirst.getFirst()).time();
      newestFirst.stream()
          .filter(i ->
              policy.within().isPositive()
                  && Duration.between(snapshots.get(i).time(), newest).compareTo(policy.within())
                      <= 0)
          .forEach(i -> reasons.get(i).add("within"));
    }
    return reasons;
  }

  private static List<Rule> rulesOf(KeepPolicy policy) {
    return List.of(
        new Rule("hourly", policy.hourly(), time -> time.truncatedTo(ChronoUnit.HOURS)),
        new Rule("daily", policy.daily(), ZonedDateTime::toLocalDate),
        new Rule(
            "weekly",
            policy.weekly(),
            time ->
                List.of(
                    time.get(IsoFields.WEEK_BASED_YEAR),
                    time.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR))),
        new Rule("monthly", policy.monthly(), YearMonth::from),
        new Rule("yearly", policy.yearly(), ZonedDateTime::getYear));
  }
}

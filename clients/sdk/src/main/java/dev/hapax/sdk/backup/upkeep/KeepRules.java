package dev.hapax.sdk.backup.upkeep;

import dev.hapax.sdk.KeepPolicy;
import dev.hapax.sdk.SnapshotInfo;
import java.time.Duration;
import java.time.YearMonth;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Applies a policy to the snapshots of each host and list of paths. */
final class KeepRules {
  private record Rule(String name, int count, Function<ZonedDateTime, Object> periodOf) {}

  private record Dated(ZonedDateTime time, Set<String> reasons) {}

  private KeepRules() {}

  /**
   * Returns the reasons to keep each snapshot, by its index. A snapshot without a reason is
   * dropped.
   *
   * <p>A wrong clock or an intruder can give a snapshot any time. So a snapshot that is dated in
   * the future, or before its predecessor, displaces no other.
   *
   * @param snapshots the snapshots, in the order in which they were made
   */
  static List<List<String>> reasons(
      List<SnapshotInfo> snapshots, KeepPolicy policy, ZonedDateTime now) {
    List<Set<String>> reasons =
        Stream.<Set<String>>generate(LinkedHashSet::new).limit(snapshots.size()).toList();
    Map<List<Object>, List<Dated>> groups = new HashMap<>();
    for (int i = 0; i < snapshots.size(); i++) {
      SnapshotInfo snapshot = snapshots.get(i);
      if (snapshot.time().isAfter(now.toInstant())) {
        reasons.get(i).add("dated in the future");
      } else {
        groups
            .computeIfAbsent(List.of(snapshot.host(), snapshot.paths()), _ -> new ArrayList<>())
            .add(new Dated(snapshot.time().atZone(now.getZone()), reasons.get(i)));
      }
    }
    for (List<Dated> group : groups.values()) {
      List<Dated> inOrder = new ArrayList<>();
      for (Dated each : group) {
        if (inOrder.isEmpty() || !each.time().isBefore(inOrder.getLast().time())) {
          inOrder.add(each);
        }
      }
      apply(policy, inOrder.reversed());
      apply(policy, group.stream().sorted(Comparator.comparing(Dated::time)).toList().reversed());
    }
    return reasons.stream().map(List::copyOf).toList();
  }

  private static void apply(KeepPolicy policy, List<Dated> newestFirst) {
    newestFirst.stream().limit(policy.last()).forEach(it -> it.reasons().add("last"));
    for (Rule rule : rulesOf(policy)) {
      Set<Object> periods = new HashSet<>();
      for (Dated each : newestFirst) {
        if (periods.size() < rule.count() && periods.add(rule.periodOf().apply(each.time()))) {
          each.reasons().add(rule.name());
        }
      }
    }
    for (Dated each : newestFirst) {
      if (policy.within().isPositive()
          && Duration.between(each.time(), newestFirst.getFirst().time()).compareTo(policy.within())
              <= 0) {
        each.reasons().add("within");
      }
    }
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

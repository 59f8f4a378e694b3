package dev.hapax.standalone.surface;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * An interface as facts about its parts. What a part offers must stay, and what it needs must not
 * grow. As text, each line has a part and then its facts, between tabs.
 */
public final class Surface {
  private static final String NEEDS = "needs ";
  private static final Pattern BOUND = Pattern.compile(NEEDS + "((min|max)\\w+) (-?[\\d.]+)");

  private final SortedMap<String, SortedSet<String>> parts = new TreeMap<>();

  public static Surface parse(String text) {
    var surface = new Surface();
    text.lines()
        .map(line -> List.of(line.split("\t", -1)))
        .forEach(it -> surface.has(it.getFirst()).addAll(it.subList(1, it.size())));
    return surface;
  }

  Set<String> has(String part) {
    return parts.computeIfAbsent(part, _ -> new TreeSet<>());
  }

  void offers(String part, String fact) {
    has(part).add(fact);
  }

  void needs(String part, String what) {
    has(part).add(NEEDS + what);
  }

  public String text() {
    return parts.entrySet().stream()
        .map(it -> (it.getKey() + "\t" + String.join("\t", it.getValue())).strip() + "\n")
        .collect(Collectors.joining());
  }

  /** What a program that was written against this one would meet, as a sentence each. */
  public List<String> breaksIn(Surface later) {
    List<String> breaks = new ArrayList<>();
    List<String> gone = new ArrayList<>();
    parts.forEach((part, facts) -> {
      if (later.parts.containsKey(part)) {
        changes(facts, later.parts.get(part)).forEach(it -> breaks.add(part + ": " + it));
      } else if (gone.stream().noneMatch(whole -> isWithin(part, whole))) {
        gone.add(part);
        breaks.add(part + ": is gone");
      }
    });
    return breaks;
  }

  private static boolean isWithin(String part, String whole) {
    return part.startsWith(whole + " ") || part.startsWith(whole + ".");
  }

  private static List<String> changes(Set<String> before, Set<String> now) {
    List<String> changes = new ArrayList<>();
    for (String fact : before) {
      if (!fact.startsWith(NEEDS) && !now.contains(fact)) {
        changes.add("no longer " + fact);
      }
    }
    for (String fact : now) {
      if (fact.startsWith(NEEDS) && before.stream().noneMatch(old -> implies(old, fact))) {
        changes.add("now " + fact);
      }
    }
    return changes;
  }

  /** A bound may become looser. */
  private static boolean implies(String oldNeed, String newNeed) {
    Matcher old = BOUND.matcher(oldNeed);
    Matcher now = BOUND.matcher(newNeed);
    if (!old.matches() || !now.matches() || !old.group(1).equals(now.group(1))) {
      return oldNeed.equals(newNeed);
    }
    int order = new BigDecimal(now.group(3)).compareTo(new BigDecimal(old.group(3)));
    return old.group(2).equals("min") ? order <= 0 : order >= 0;
  }
}

package dev.hapax.sdk.backup.tree;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Patterns for paths, as docs/backup.md describes them. A walk takes them along, one name at a
 * time, so an instance also knows how much of each pattern the names so far have matched.
 */
public final class Patterns {
  private sealed interface Step {}

  /** It also matches its own text, so a path that was copied from a listing needs no escapes. */
  private record Name(String text, Pattern glob) implements Step {}

  private record AnyNames() implements Step {}

  private record End(boolean isNegated, boolean isForFolders, int pattern) implements Step {}

  /** Of all patterns, end to end. */
  private final List<Step> steps;

  /** The steps that the next name is tried against, and the ends that the last one has reached. */
  private final BitSet due;

  private Patterns(List<Step> steps, BitSet due) {
    this.steps = steps;
    this.due = due;
    for (int i = due.nextSetBit(0); i >= 0; i = due.nextSetBit(i + 1)) {
      if (steps.get(i) instanceof AnyNames) {
        due.set(i + 1);
      }
    }
  }

  public static Patterns of(List<String> patterns) {
    List<Step> steps = new ArrayList<>();
    var first = new BitSet();
    for (int i = 0; i < patterns.size(); i++) {
      first.set(steps.size());
      boolean isNegated = patterns.get(i).startsWith("!");
      String pattern = patterns.get(i).substring(isNegated ? 1 : 0);
      List<String> names = namesOf(pattern);
      Refusal.require(!names.isEmpty(), "the pattern '" + patterns.get(i) + "' has no name in it");
      if (!pattern.startsWith("/") && !pattern.startsWith("./")) {
        steps.add(new AnyNames());
      }
      for (int at = 0; at < names.size(); at++) {
        String name = names.get(at);
        steps.add(
            name.equals("**") && at < names.size() - 1
                ? new AnyNames()
                : new Name(name, compile(name)));
      }
      steps.add(new End(isNegated, pattern.endsWith("/"), i));
    }
    return new Patterns(steps, first);
  }

  public static List<String> namesOf(String path) {
    return Stream.of(path.split("/", -1)).filter(it -> !it.isEmpty() && !it.equals(".")).toList();
  }

  public Patterns after(ByteString name) {
    if (due.isEmpty()) {
      return this;
    }
    String text = TreePath.textOf(name);
    var next = new BitSet();
    due.stream()
        .forEach(i -> {
          switch (steps.get(i)) {
            case Name step when step.text().equals(text) || step.glob().matcher(text).matches() ->
                next.set(i + 1);
            case AnyNames _ -> next.set(i);
            case Name _, End _ -> {}
          }
        });
    return new Patterns(steps, next);
  }

  /** Only those that start at the root. Call it before any name. */
  public Patterns anchored() {
    var kept = new BitSet();
    due.stream()
        .filter(i -> steps.get(i) instanceof Name && (i == 0 || steps.get(i - 1) instanceof End))
        .forEach(kept::set);
    return new Patterns(steps, kept);
  }

  /** For a folder that is known by two paths. */
  public Patterns or(Patterns other) {
    var both = (BitSet) due.clone();
    both.or(other.due);
    return new Patterns(steps, both);
  }

  /** What the last pattern that matches the names so far says, if there is one. */
  public boolean matches(boolean isFolder, boolean otherwise) {
    for (int i = due.length() - 1; i >= 0; i = due.previousSetBit(i - 1)) {
      if (steps.get(i) instanceof End end && (isFolder || !end.isForFolders())) {
        return !end.isNegated();
      }
    }
    return otherwise;
  }

  /** The positions, in the list that was given, of those that match the names so far. */
  public IntStream matching(boolean isFolder) {
    return due.stream()
        .mapToObj(steps::get)
        .flatMapToInt(step ->
            step instanceof End end && (isFolder || !end.isForFolders())
                ? IntStream.of(end.pattern())
                : IntStream.empty());
  }

  public boolean mayMatchBelow() {
    return due.stream().anyMatch(i -> !(steps.get(i) instanceof End));
  }

  private static Pattern compile(String glob) {
    var regex = new StringBuilder();
    Matcher token =
        Pattern.compile("\\*+|\\[[!^]?+(.[^]]*)]|\\\\?(.)", Pattern.DOTALL).matcher(glob);
    while (token.find()) {
      if (token.group(1) != null) {
        regex
            .append(token.start(1) > token.start() + 1 ? "[^" : "[")
            .append(token.group(1).replaceAll("[\\[\\]\\\\&^]", "\\\\$0"))
            .append(']');
      } else if (token.group(2) == null) {
        regex.append(".*");
      } else {
        regex.append(token.group().equals("?") ? "." : Pattern.quote(token.group(2)));
      }
    }
    try {
      return Pattern.compile(regex.toString(), Pattern.DOTALL);
    } catch (PatternSyntaxException e) {
      // A range that runs backwards, as in "[draft-2]", can only be meant as text.
      return Pattern.compile(glob, Pattern.LITERAL);
    }
  }
}

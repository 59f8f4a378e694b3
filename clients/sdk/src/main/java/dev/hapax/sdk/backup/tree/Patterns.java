package dev.hapax.sdk.backup.tree;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Patterns for paths, as docs/using/backup.md describes them. A walk takes them along, one name at
 * a time, so an instance also knows how much of each pattern the names so far have matched.
 */
public final class Patterns {
  /** Matches stars, a set in brackets, or one character, which may be escaped. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "\\*+|\\[(?<not>[!^]?+)(?<set>]?+(?:\\[:[a-z]+:]|[^]])*+)]|\\\\?(?<plain>.)",
          Pattern.DOTALL);

  /** Matches a class such as {@code [:digit:]}, or a character that is special in Java's sets. */
  private static final Pattern IN_SET = Pattern.compile("\\[:([a-z]+):]|[\\[\\]\\\\&^]");

  private sealed interface Step {}

  /** A glob that also matches its own text, so a path copied from a listing needs no escapes. */
  private record Name(String text, @Nullable Pattern glob) implements Step {
    boolean matches(String name) {
      return text.equals(name) || (glob != null && glob.matcher(name).matches());
    }
  }

  private record AnyNames() implements Step {}

  private record End(boolean isNegated, boolean isForFolders, int pattern) implements Step {}

  /** The steps of all patterns, end to end. */
  private final List<Step> steps;

  /** The steps that the next name is tried against, and the ends that the last name has reached. */
  private final BitSet active;

  private Patterns(List<Step> steps, BitSet active) {
    this.steps = steps;
    this.active = active;
    for (int i = active.nextSetBit(0); i >= 0; i = active.nextSetBit(i + 1)) {
      if (steps.get(i) instanceof AnyNames) {
        active.set(i + 1);
      }
    }
  }

  public static Patterns of(List<String> patterns) {
    return of(patterns, _ -> true);
  }

  private static Patterns of(List<String> patterns, Predicate<String> counts) {
    List<Step> steps = new ArrayList<>();
    var first = new BitSet();
    for (int i = 0; i < patterns.size(); i++) {

      boolean isNegated = patterns.get(i).startsWith("!");
      String pattern = patterns.get(i).substring(isNegated ? 1 : 0);
      first.set(steps.size(), counts.test(pattern));
      List<String> names = namesOf(pattern);
      Refusal.require(!names.isEmpty(), "the pattern '" + patterns.get(i) + "' has no name in it");
      if (!pattern.startsWith("/") && !pattern.startsWith("./")) {
        steps.add(new AnyNames());
      }
      for (int at = 0; at < names.size(); at++) {
        String name = names.get(at);
        if (name.equals("**")) {
          steps.add(new AnyNames());
        }
        // A final "**" stands for all that lies inside, and so for at least one name.
        if (!name.equals("**") || at == names.size() - 1) {
          steps.add(new Name(name, name.matches("[^*?\\[\\\\]*") ? null : compile(name)));
        }
      }
      steps.add(new End(isNegated, pattern.endsWith("/"), i));
    }
    return new Patterns(steps, first);
  }

  public static List<String> namesOf(String path) {
    return Stream.of(path.split("/", -1)).filter(it -> !it.isEmpty() && !it.equals(".")).toList();
  }

  public Patterns after(ByteString name) {
    if (active.isEmpty()) {
      return this;
    }
    String text = TreePath.textOf(name);
    var next = new BitSet();
    for (int i = active.nextSetBit(0); i >= 0; i = active.nextSetBit(i + 1)) {
      if (steps.get(i) instanceof AnyNames) {
        next.set(i);
      } else if (steps.get(i) instanceof Name step && step.matches(text)) {
        next.set(i + 1);
      }
    }
    return new Patterns(steps, next);
  }

  /** Compiles the list, but activates only its absolute patterns or only its relative ones. */
  public static Patterns of(List<String> patterns, boolean absolute) {
    return of(patterns, pattern -> pattern.startsWith("/") == absolute);
  }

  /** Combines two states of the same list, for a folder that is known by two paths. */
  public Patterns or(Patterns other) {
    var both = (BitSet) active.clone();
    both.or(other.active);
    return new Patterns(steps, both);
  }

  /** Returns the verdict of the last pattern that matches so far, or else {@code otherwise}. */
  public boolean matches(boolean isFolder, boolean otherwise) {
    for (int i = active.length() - 1; i >= 0; i = active.previousSetBit(i - 1)) {
      if (steps.get(i) instanceof End end && (isFolder || !end.isForFolders())) {
        return !end.isNegated();
      }
    }
    return otherwise;
  }

  /** Sets the list index of each pattern that matches the names so far. */
  public void markMatching(boolean isFolder, BitSet marks) {
    for (int i = active.nextSetBit(0); i >= 0; i = active.nextSetBit(i + 1)) {
      if (steps.get(i) instanceof End end && (isFolder || !end.isForFolders())) {
        marks.set(end.pattern());
      }
    }
  }

  public boolean mayMatchBelow() {
    return active.stream().anyMatch(i -> !(steps.get(i) instanceof End));
  }

  private static Pattern compile(String glob) {
    String regex =
        TOKEN.matcher(glob).replaceAll(token -> Matcher.quoteReplacement(regexOf(token)));
    try {
      return Pattern.compile(regex, Pattern.DOTALL);
    } catch (PatternSyntaxException e) {
      // A range that runs backwards, as in "[draft-2]", can only be meant as text.
      return Pattern.compile(glob, Pattern.LITERAL);
    }
  }

  private static String regexOf(MatchResult token) {
    if (token.group("set") != null) {
      String set =
          IN_SET
              .matcher(token.group("set"))
              .replaceAll(it ->
                  Matcher.quoteReplacement(
                      it.group(1) == null
                          ? "\\" + it.group()
                          : "\\p{"
                              + it.group(1).substring(0, 1).toUpperCase(Locale.ROOT)
                              + it.group(1).substring(1).replace("digit", "Digit")
                              + "}"));
      return (token.group("not").isEmpty() ? "[" : "[^") + set + "]";
    }
    if (token.group("plain") == null) {
      return ".*";
    }
    return token.group().equals("?") ? "." : Pattern.quote(token.group("plain"));
  }
}

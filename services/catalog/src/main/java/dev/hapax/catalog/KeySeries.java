package dev.hapax.catalog;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.StateView;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Guesses the earlier keys of a series, which differ in a date or a version number. For example,
 * {@code 2026-12-30/db.sql} comes before {@code 2026-12-31/db.sql}.
 */
final class KeySeries {
  /** A date, a time or a version number. */
  private static final Pattern STAMP = Pattern.compile("\\d(?:[-_.:T ]?\\d){0,31}");

  private static final Pattern LAST_NUMBER = Pattern.compile("[1-9]\\d*$");
  private static final int MAX_STAMPS = 3;

  /** This bounds the search, whatever keys the bucket has. */
  private static final int MAX_SEEKS = 256;

  private final StateView state;
  private final ByteString bucket;
  private int seeks;

  KeySeries(StateView state, ByteString objectPrefix) {
    this.state = state;
    bucket = CatalogTables.OBJECTS.keyOf(objectPrefix);
  }

  /**
   * Returns keys that may not exist, the likeliest first. They have the same first {@code fixed}
   * characters, and no other key is looked at.
   */
  Stream<String> before(String key, int fixed) {
    // The longest stamp is probably the date, and a short one the number of a host or a disk.
    List<MatchResult> stamps =
        STAMP
            .matcher(key)
            .region(fixed, key.length())
            .results()
            .sorted(Comparator.comparingInt(it -> -it.group().length()))
            .limit(MAX_STAMPS)
            .toList();
    return stamps.stream().flatMap(stamp -> candidates(key, stamp));
  }

  private Stream<String> candidates(String key, MatchResult stamp) {
    String head = key.substring(0, stamp.start());
    String tail = key.substring(stamp.end());
    List<String> keys = new ArrayList<>();
    // In byte order, v9 does not come just before v10.
    Matcher number = LAST_NUMBER.matcher(stamp.group());
    if (number.find()) {
      BigInteger less = new BigInteger(number.group()).subtract(BigInteger.ONE);
      keys.add(head + number.replaceFirst(less.toString()) + tail);
    }
    lastBelow(head, stamp.group())
        .ifPresent(earlier -> {
          keys.add(head + stampOf(earlier) + tail);
          // The rest of a name may be random, but another name in a dated folder is another file.
          if (!tail.contains("/") && !earlier.contains("/")) {
            keys.add(head + earlier);
          }
        });
    return keys.stream();
  }

  /**
   * Returns what follows the head in a key with the greatest stamp below this one. The state has no
   * reverse scan, so this skips forward over the keys, one character of the stamp at a time.
   */
  private Optional<String> lastBelow(String head, String stamp) {
    Optional<String> found = Optional.empty();
    int at = stamp.length();
    while (found.isEmpty() && --at >= 0) {
      found = first(head, stamp.substring(0, at) + '0', stamp.substring(0, at + 1));
    }
    if (found.isEmpty()) {
      return found;
    }
    String last = found.get();
    for (char bound = stamp.charAt(at); at < stampOf(last).length(); at++, bound = '9' + 1) {
      String same = last.substring(0, at);
      for (Optional<String> later = Optional.of(last); later.isPresent(); ) {
        last = later.get();
        later = first(head, same + (char) (last.charAt(at) + 1), same + bound);
      }
    }
    return Optional.of(last).filter(it -> !stampOf(it).isEmpty());
  }

  private static String stampOf(String text) {
    Matcher stamp = STAMP.matcher(text);
    return stamp.lookingAt() ? stamp.group() : "";
  }

  /** Returns the first of the keys' endings from one bound up to the other. */
  private Optional<String> first(String head, String from, String to) {
    ByteString prefix = bucket.concat(CatalogTables.text(head));
    List<String> found = new ArrayList<>();
    if (from.compareTo(to) < 0 && seeks++ < MAX_SEEKS) {
      state.scan(
          prefix.concat(CatalogTables.text(from)),
          prefix.concat(CatalogTables.text(to)),
          (key, _) -> !found.add(key.substring(prefix.size()).toStringUtf8()));
    }
    return found.stream().findFirst();
  }
}

package dev.hapax.crypto;

import dev.hapax.protocol.Refusal;
import java.util.stream.IntStream;

/**
 * A threshold PRF that any {@code needed} members can compute from replicated keys (Micali and
 * Sidney, CRYPTO 1995; Naor, Pinkas and Reingold, EUROCRYPT 1999). Each subset of {@code members -
 * needed + 1} has a key that all its members hold, and the function is the XOR of one PRF under
 * each key. Enough members meet every subset; fewer miss the one that the others form. Sets are bit
 * masks.
 */
public record Quorum(int needed, int members) {
  /** The number of keys grows with the binomial: 35 for four of seven. */
  public static final int MAX_MEMBERS = 7;

  public static final Quorum ALONE = new Quorum(1, 1);

  public Quorum {
    Refusal.require(
        needed >= 1 && needed <= members && members <= MAX_MEMBERS,
        "a group has 1 to "
            + MAX_MEMBERS
            + " key managers, and its quorum is from 1 to their number");
  }

  public static boolean has(int set, int member) {
    return (set >> member & 1) != 0;
  }

  public static int firstOf(int set) {
    return Integer.numberOfTrailingZeros(set);
  }

  public int everyone() {
    return (1 << members) - 1;
  }

  public IntStream membersOf(int set) {
    return IntStream.range(0, members).filter(member -> has(set, member));
  }

  public IntStream subsetsOf(int member) {
    return IntStream.rangeClosed(1, everyone())
        .filter(subset -> Integer.bitCount(subset) == members - needed + 1 && has(subset, member));
  }

  /** Returns the subsets that a member answers for. Each subset goes to its first asked member. */
  public IntStream answeredBy(int member, int asked) {
    return subsetsOf(member).filter(subset -> firstOf(subset & asked) == member);
  }

  /** Picks a copy from 0 to the newest, as TED does. The same arguments pick the same copy. */
  public static int copyFor(int theta, int newest) {
    return Integer.remainderUnsigned(theta, Math.max(0, newest) + 1);
  }
}

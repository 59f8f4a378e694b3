package dev.hapax.lab.scheme;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import java.util.function.ObjIntConsumer;

/**
 * Ingest offers a chunk once in a window. It also merges repeats across the windows that are open
 * together. That depends on timing and only hides more, so it is left out.
 */
public final class Windows {
  private Windows() {}

  /** Returns the version without the repeats that ingest merges. */
  public static int[] merged(int[] version, int window) {
    var offered = new IntArrayList();
    forEach(version, window, (chunks, _) -> offered.addAll(chunks));
    return offered.toIntArray();
  }

  /** Gives each window's distinct chunks, in a list that is used again, and its position. */
  static void forEach(int[] version, int window, ObjIntConsumer<IntList> action) {
    var seen = new IntOpenHashSet(1);
    var distinct = new IntArrayList();
    for (int at = 0; at < version.length; at++) {
      if (seen.add(version[at])) {
        distinct.add(version[at]);
      }
      if ((at + 1) % window == 0 || at + 1 == version.length) {
        action.accept(distinct, at / window);
        seen.clear();
        distinct.clear();
      }
    }
  }
}

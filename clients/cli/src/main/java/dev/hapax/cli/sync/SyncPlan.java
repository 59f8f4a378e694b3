package dev.hapax.cli.sync;

import dev.hapax.cli.files.TargetFolder;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What a sync has to do, from the two listings alone.
 *
 * @param candidates to be copied, unless their stamps agree
 * @param surplus in the target only
 * @param skipped left out on purpose, with the reason
 * @param refused cannot be copied, with the reason
 */
record SyncPlan(
    List<String> candidates,
    List<String> surplus,
    SortedMap<String, String> skipped,
    SortedMap<String, String> refused) {

  static SyncPlan upload(LocalTree local, SortedMap<String, Stamp> remote) {
    // Nobody has looked behind a link, so its objects are not known to be surplus.
    List<String> surplus =
        remote.keySet().stream()
            .filter(name ->
                !local.files().containsKey(name) && !isAtOrUnder(name, local.skipped().keySet()))
            .toList();
    return new SyncPlan(
        List.copyOf(local.files().keySet()),
        local.unreadable().isEmpty() ? surplus : List.of(),
        local.skipped(),
        new TreeMap<>());
  }

  static SyncPlan download(SortedMap<String, Stamp> remote, LocalTree local) {
    SortedMap<String, String> skipped = new TreeMap<>();
    SortedMap<String, String> refused = new TreeMap<>();
    var usable = new TreeSet<String>();
    remote.forEach((name, stamp) -> {
      if (stamp.size() == 0 && (name.isEmpty() || name.endsWith("/"))) {
        skipped.put(name, "folder marker");
      } else {
        TargetFolder.flawOf(name)
            .ifPresentOrElse(flaw -> refused.put(name, flaw), () -> usable.add(name));
      }
    });
    for (String name : usable) {
      String next = usable.ceiling(name + "/");
      if (next != null && next.startsWith(name + "/")) {
        refused.put(name, "it is also the folder of " + next);
      }
    }
    return new SyncPlan(
        usable.stream().filter(name -> !refused.containsKey(name)).toList(),
        local.files().keySet().stream().filter(name -> !remote.containsKey(name)).toList(),
        skipped,
        refused);
  }

  private static boolean isAtOrUnder(String name, Set<String> entries) {
    for (int end = name.length(); end > 0; end = name.lastIndexOf('/', end - 1)) {
      if (entries.contains(name.substring(0, end))) {
        return true;
      }
    }
    return false;
  }
}

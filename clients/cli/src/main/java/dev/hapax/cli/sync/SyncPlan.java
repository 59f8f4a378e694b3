package dev.hapax.cli.sync;

import dev.hapax.cli.files.KeyPaths;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a sync has to do, from the two listings alone. A folder's name ends in a slash.
 *
 * @param candidates the names to copy, unless the target has them already
 * @param surplus the names that only the target has
 * @param obstructed the source's files where the target has a surplus folder, and the reverse
 * @param skipped special files, which are neither copied nor deleted
 * @param faults the names that make the run fail, each with the reason
 */
record SyncPlan(
    List<String> candidates,
    List<String> surplus,
    Set<String> obstructed,
    List<String> skipped,
    Map<String, String> faults) {

  static SyncPlan upload(LocalTree local, SortedMap<String, ListedObject> remote) {
    Set<String> special = Set.copyOf(local.specialFiles());
    List<String> surplus =
        remote.keySet().stream().filter(name -> !local.entries().containsKey(name)).toList();
    return new SyncPlan(
        local.entries().keySet().stream().filter(name -> !special.contains(name)).toList(),
        local.unreadable().isEmpty() ? surplus : List.of(),
        Set.of(),
        local.specialFiles(),
        Map.of());
  }

  static SyncPlan download(
      SortedMap<String, ListedObject> remote, LocalTree local, boolean deletes) {
    SortedMap<String, String> refused = new TreeMap<>();
    remote.forEach((name, object) -> {
      if (KeyPaths.isFolder(name) && object.size() > 0) {
        refused.put(name, "its name ends in a slash, as a folder's does, but it has content");
      }
      KeyPaths.problemOf(name).ifPresent(flaw -> refused.put(name, flaw));
    });
    List<String> usable = without(remote.keySet(), refused.keySet());
    Set<String> folders = foldersOf(usable);
    for (String name : usable) {
      if (folders.contains(name + "/")) {
        refused.put(name, "the bucket also has a folder of that name");
      }
    }
    List<String> special = local.specialFiles();
    Set<String> kept = foldersOf(special);
    kept.addAll(special);
    kept.addAll(folders);
    List<String> surplus = without(without(local.entries().keySet(), remote.keySet()), kept);
    return new SyncPlan(
        without(usable, refused.keySet()),
        surplus,
        surplus.stream()
            .map(SyncPlan::asOtherKind)
            .filter(name -> remote.containsKey(name) || folders.contains(name))
            .collect(Collectors.toSet()),
        deletes ? special : List.of(),
        refused);
  }

  /** Returns the name, and then the folders above it. */
  static Stream<String> withParents(String name) {
    return Stream.iterate(name, it -> !it.isEmpty(), KeyPaths::parentOf);
  }

  /** Turns a file's name into a folder's, and the reverse. */
  static String asOtherKind(String name) {
    return KeyPaths.isFolder(name) ? name.substring(0, name.length() - 1) : name + "/";
  }

  static Set<String> foldersOf(List<String> names) {
    return names.stream()
        .flatMap(SyncPlan::withParents)
        .filter(KeyPaths::isFolder)
        .collect(Collectors.toCollection(HashSet::new));
  }

  SyncPlan withSurplus(List<String> names) {
    return new SyncPlan(candidates, names, obstructed, skipped, faults);
  }

  SyncPlan withFaults(Map<String, String> reasons) {
    return new SyncPlan(candidates, surplus, obstructed, skipped, reasons);
  }

  private static List<String> without(Collection<String> names, Set<String> others) {
    return names.stream().filter(name -> !others.contains(name)).toList();
  }
}

package dev.hapax.cli.sync;

import static java.util.Objects.requireNonNull;

import dev.hapax.cli.files.FileStamp;
import dev.hapax.cli.files.KeyPaths;
import dev.hapax.cli.invocation.Workers;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.cli.output.Progress;
import dev.hapax.cli.sync.SyncDirection.Difference;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Takes a sync through its steps: folders, then files and links, then deletions. */
record SyncRun(SyncContext sync, SyncDirection direction, Workers workers, Output output) {

  void run(boolean deletes) throws IOException {
    SyncPlan plan = direction.plan();
    plan.skipped().forEach(name -> sync.report().skipped("the special file " + name));
    plan.faults().forEach((name, reason) -> output.fail(Failure.failed(reason).about(name)));
    List<String> uncached = withoutCached(plan.candidates());
    List<String> surplus = deletes ? plan.surplus() : List.of();
    boolean mayChange = !sync.dryRun() && !(uncached.isEmpty() && surplus.isEmpty());
    boolean deletedSurplus = false;
    if (mayChange) {
      direction.begin();
    }
    try {
      copy(uncached);
      // What looks surplus may be the only copy of a renamed file that failed.
      if (deletes && output.hasFailed()) {
        output.warn("deleted nothing, because of the failures above");
      } else {
        deletedSurplus = true;
        delete(surplus);
      }
    } finally {
      if (mayChange) {
        direction.finish(deletedSurplus);
      }
    }
    if (!sync.dryRun()) {
      sync.cache().save();
    }
  }

  private List<String> withoutCached(List<String> names) {
    List<String> uncached = new ArrayList<>();
    for (String name : names) {
      FileStamp file = sync.local().entries().get(name);
      ListedObject object = sync.remote().get(name);
      if (file != null && object != null && sync.cache().confirm(name, object.etag(), file)) {
        sync.report().compared(name, Difference.NONE);
      } else {
        uncached.add(name);
      }
    }
    return uncached;
  }

  /** Folders come first, so that a private one is private before it holds anything. */
  private void copy(List<String> names) {
    var progress = new Progress(output, names.stream().mapToLong(direction::sizeOf).sum());
    var copier = new SyncCopier(sync, direction, workers, progress);
    List<String> folders = names.stream().filter(KeyPaths::isFolder).toList();
    Set<String> failed = copier.copy(folders);
    Map<Boolean, List<String>> files =
        names.stream()
            .filter(name -> !KeyPaths.isFolder(name))
            .collect(
                Collectors.partitioningBy(
                    name -> SyncPlan.withParents(name).anyMatch(failed::contains)));
    workers.forEach(
        requireNonNull(files.get(true)).stream(),
        _ -> {
          throw Failure.failed(
              "it is left out, because its folder failed and may be a private one");
        });
    var _ = copier.copy(requireNonNull(files.get(false)));
  }

  /** Deletes files first, then folders from the deepest up, and stops after a round that failed. */
  private void delete(List<String> names) {
    TreeMap<Long, List<String>> rounds =
        names.stream()
            .collect(
                Collectors.groupingBy(
                    SyncRun::roundOf,
                    () -> new TreeMap<>(Comparator.<Long>reverseOrder()),
                    Collectors.toList()));
    for (List<String> round : rounds.values()) {
      if (!output.hasFailed()) {
        workers.forEach(round.stream(), this::delete);
      }
    }
  }

  private void delete(String name) throws IOException {
    if (!sync.dryRun()) {
      direction.delete(name);
    }
    sync.report().deleted(name);
  }

  private static long roundOf(String name) {
    return KeyPaths.isFolder(name) ? name.chars().filter(c -> c == '/').count() : Long.MAX_VALUE;
  }
}

package dev.hapax.simulation.world;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The names on a disk, and the changes to them that no sync has covered yet. */
final class DiskTree {
  /** Without a node, it removes the name. */
  record Edit(DiskFolder folder, String name, @Nullable DiskNode node) {
    private void applyTo(Map<String, DiskNode> names) {
      if (node == null) {
        names.remove(name);
      } else {
        names.put(name, node);
      }
    }
  }

  /** The edits of one change, such as a rename, survive a cut together or not at all. */
  private record Unsynced(long change, Edit edit) {}

  private final DiskFolder root = new DiskFolder();
  private final Map<DiskFolder, List<Unsynced>> unsynced = new LinkedHashMap<>();
  private long changes;

  @Nullable DiskNode find(List<String> names) {
    DiskNode node = root;
    for (String name : names) {
      node = node instanceof DiskFolder folder ? folder.visible.get(name) : null;
    }
    return node;
  }

  void change(Edit... edits) {
    changes++;
    for (Edit edit : edits) {
      edit.applyTo(edit.folder().visible);
      unsynced
          .computeIfAbsent(edit.folder(), _ -> new ArrayList<>())
          .add(new Unsynced(changes, edit));
    }
  }

  /** Covers this folder only: a file that was moved here may come back under its old name too. */
  void sync(DiskFolder folder) {
    unsynced.getOrDefault(folder, List.of()).forEach(it -> it.edit().applyTo(folder.durable));
    unsynced.remove(folder);
  }

  void cutPower(RandomGenerator random, double survivalRate) {
    Map<Long, Boolean> survives = new HashMap<>();
    unsynced.forEach((folder, edits) -> {
      for (Unsynced it : edits) {
        if (survives.computeIfAbsent(it.change(), _ -> random.nextDouble() < survivalRate)) {
          it.edit().applyTo(folder.durable);
        }
      }
    });
    unsynced.clear();
    recover(root, random, survivalRate);
  }

  /** By absolute path. */
  NavigableMap<String, DiskFile> files() {
    NavigableMap<String, DiskFile> files = new TreeMap<>();
    collect("", root, files);
    return files;
  }

  private static void collect(String path, DiskNode node, Map<String, DiskFile> files) {
    switch (node) {
      case DiskFile file -> files.put(path, file);
      case DiskFolder folder ->
          folder.visible.forEach((name, child) -> collect(path + "/" + name, child, files));
    }
  }

  private static void recover(DiskNode node, RandomGenerator random, double survivalRate) {
    switch (node) {
      case DiskFile file -> file.cutPower(random, survivalRate);
      case DiskFolder folder -> {
        folder.visible.clear();
        folder.visible.putAll(folder.durable);
        folder.visible.values().forEach(child -> recover(child, random, survivalRate));
      }
    }
  }
}

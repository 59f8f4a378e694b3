package dev.hapax.standalone.simulation.world;

import java.util.ArrayList;
import java.util.Iterator;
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

  private final DiskFolder root = new DiskFolder();

  /** The edits of one change, such as a rename, survive a cut together or not at all. */
  private final List<List<Edit>> unsynced = new ArrayList<>();

  @Nullable DiskNode find(List<String> names) {
    DiskNode node = root;
    for (String name : names) {
      node = node instanceof DiskFolder folder ? folder.visible.get(name) : null;
    }
    return node;
  }

  void change(Edit... edits) {
    for (Edit edit : edits) {
      edit.applyTo(edit.folder().visible);
    }
    unsynced.add(new ArrayList<>(List.of(edits)));
  }

  /** Covers this folder only: a file that was moved here may come back under its old name too. */
  void sync(DiskFolder folder) {
    for (List<Edit> change : unsynced) {
      for (Iterator<Edit> edits = change.iterator(); edits.hasNext(); ) {
        Edit edit = edits.next();
        if (edit.folder().equals(folder)) {
          edit.applyTo(folder.durable);
          edits.remove();
        }
      }
    }
    unsynced.removeIf(List::isEmpty);
  }

  void cutPower(RandomGenerator random, double survivalRate) {
    for (List<Edit> change : unsynced) {
      if (random.nextDouble() < survivalRate) {
        change.forEach(edit -> edit.applyTo(edit.folder().durable));
      }
    }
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

package dev.hapax.mount.fuse;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.mount.folder.Names;
import dev.hapax.mount.format.UnreadableException;
import dev.hapax.posix.ErrnoException;
import dev.hapax.posix.FileStatus;
import dev.hapax.posix.FileStatus.Identity;
import dev.hapax.posix.PathHandle;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/**
 * The files, folders and links that the kernel knows by number. A descriptor for each would be too
 * many, so a node is found again by its names, and only one that is open holds a descriptor.
 *
 * <p>The table is guarded by this object. A rename or a removal also takes the write lock, so that
 * nobody follows a name between its change in the backing folder and its change in the table.
 */
final class Nodes {
  private static final long ROOT = 1;

  /** An entry of a backing folder. */
  record Name(Node folder, Path stored) {}

  static final class Node {
    final long id;
    final Identity identity;

    /** The node's names, newest first. Only hard links give a node several. */
    private final List<Name> names = new ArrayList<>(1);

    private long lookups;
    private int holds;
    private @Nullable PathHandle held;
    private volatile boolean isRemoved;

    private Node(long id, Identity identity) {
      this.id = id;
      this.identity = identity;
    }

    boolean isRoot() {
      return id == ROOT;
    }

    /** Tells whether the node's last name was removed through the mount. */
    boolean isRemoved() {
      return isRemoved;
    }
  }

  interface Action<T> {
    T run() throws IOException;
  }

  interface Change {
    void run() throws IOException;
  }

  private final Names names;
  private final ReentrantReadWriteLock renames = new ReentrantReadWriteLock();
  private final Map<Long, Node> byLastUse = new LinkedHashMap<>(16, 0.75f, true);
  private final Map<Identity, Node> byIdentity = new HashMap<>();
  private long lastId = ROOT;

  Nodes(Path backing, Names names) throws IOException {
    this.names = names;
    PathHandle folder = PathHandle.of(backing);
    var root = new Node(ROOT, folder.status().identity());
    root.held = folder;
    root.holds = 1;
    byLastUse.put(ROOT, root);
    byIdentity.put(root.identity, root);
  }

  synchronized Node get(long id) throws IOException {
    Node node = byLastUse.get(id);
    if (node == null) {
      throw new ErrnoException(ErrnoException.ESTALE, id);
    }
    return node;
  }

  <T> T withStableNames(Action<T> action) throws IOException {
    renames.readLock().lock();
    try {
      return action.run();
    } finally {
      renames.readLock().unlock();
    }
  }

  void changingNames(Change change) throws IOException {
    renames.writeLock().lock();
    try {
      change.run();
    } finally {
      renames.writeLock().unlock();
    }
  }

  /**
   * Follows no symbolic link, so the storage cannot lead a call out of the backing folder. If the
   * node has gone, ESTALE makes the kernel look its name up again.
   */
  PathHandle pin(Node node) throws IOException {
    return withStableNames(() -> {
      List<Name> known;
      synchronized (this) {
        if (node.held != null) {
          return node.held.copy();
        }
        known = List.copyOf(node.names);
      }
      for (Name name : known) {
        Optional<PathHandle> found = follow(name, node.identity);
        if (found.isPresent()) {
          return found.get();
        }
      }
      throw new ErrnoException(ErrnoException.ESTALE, node.id);
    });
  }

  /** Counts one lookup, which the kernel or the caller must {@link #forget}. */
  synchronized Node add(Name name, Identity identity) throws IOException {
    Node node = byIdentity.get(identity);
    if (node == null) {
      node = new Node(++lastId, identity);
      byLastUse.put(node.id, node);
      byIdentity.put(identity, node);
    } else if (identity.isFolder() && isBelow(name, node)) {
      throw new ErrnoException(ErrnoException.ELOOP, name.stored());
    }
    addName(node, name);
    node.lookups++;
    return node;
  }

  void forget(Node node, long lookups) throws IOException {
    PathHandle held;
    synchronized (this) {
      node.lookups -= lookups;
      if (node.lookups > 0 || node.isRoot()) {
        return;
      }
      byLastUse.remove(node.id);
      byIdentity.remove(node.identity, node);
      held = node.held;
      node.held = null;
    }
    close(held);
  }

  /** Keeps the node within reach without a name, until it is released or forgotten. */
  synchronized void hold(Node node, PathHandle pinned) throws IOException {
    // Nothing would close the descriptor of a node that has been forgotten meanwhile.
    if (node.held == null && node.lookups > 0) {
      node.held = pinned.copy();
    }
    node.holds++;
  }

  void release(Node node) throws IOException {
    PathHandle held;
    synchronized (this) {
      if (--node.holds > 0) {
        return;
      }
      held = node.held;
      node.held = null;
    }
    close(held);
  }

  synchronized void moved(Identity identity, Name from, Name to) {
    Node node = byIdentity.get(identity);
    if (node != null) {
      node.names.remove(from);
      addName(node, to);
    }
  }

  /**
   * Returns the node that had the name, if there is one.
   *
   * @param before the entry's status before the removal
   */
  synchronized Optional<Node> removed(Name name, FileStatus before) {
    Node node = byIdentity.get(before.identity());
    if (node != null) {
      node.names.remove(name);
      if (before.identity().isFolder() || before.links() <= 1) {
        // The storage may give the inode number to a new file.
        byIdentity.remove(node.identity);
        node.isRemoved = true;
      }
    }
    return Optional.ofNullable(node);
  }

  /**
   * Returns the names of the least recently used files beyond this many nodes. Folders are left
   * out, since one may be a program's working directory.
   */
  synchronized List<Name> namesBeyond(int maxNodes) {
    return byLastUse.values().stream()
        .filter(node -> node.held == null && !node.identity.isFolder())
        .limit(Math.max(0, byLastUse.size() - maxNodes))
        .flatMap(node -> node.names.stream())
        .toList();
  }

  /** Returns the node's path in the mount, for a message. */
  synchronized String describe(long id) {
    var path = new StringBuilder();
    Node node = byLastUse.get(id);
    for (; node != null && !node.names.isEmpty(); node = node.names.getFirst().folder()) {
      Path stored = node.names.getFirst().stored();
      try {
        path.insert(0, "/" + new String(names.plainOf(stored), UTF_8));
      } catch (UnreadableException foreign) {
        path.insert(0, "/" + stored);
      }
    }
    return node != null && !node.isRoot()
        ? "a removed file" + path
        : path.isEmpty() ? "/" : path.toString();
  }

  private Optional<PathHandle> follow(Name name, Identity expected) throws IOException {
    try (PathHandle folder = pin(name.folder());
        PathHandle entry = PathHandle.of(folder.path().resolve(name.stored()))) {
      return entry.status().identity().equals(expected)
          ? Optional.of(entry.copy())
          : Optional.empty();
    } catch (ErrnoException e) {
      if (e.errno() == ErrnoException.ENOENT || e.errno() == ErrnoException.ESTALE) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private static void addName(Node node, Name name) {
    node.names.removeIf(it -> node.identity.isFolder() || it.equals(name));
    node.names.addFirst(name);
  }

  private static boolean isBelow(Name name, Node node) {
    Node above = name.folder();
    while (above.id != node.id && !above.names.isEmpty()) {
      above = above.names.getFirst().folder();
    }
    return above.id == node.id;
  }

  /** Callers must not hold the table's lock, since closing a removed file frees its blocks. */
  private static void close(@Nullable PathHandle held) throws IOException {
    if (held != null) {
      held.close();
    }
  }
}

package dev.hapax.sdk.backup.create;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.posix.Descriptor;
import dev.hapax.posix.ErrnoException;
import dev.hapax.posix.FileNames;
import dev.hapax.posix.FileStatus;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.sdk.BackupOptions;
import dev.hapax.sdk.backup.tree.Patterns;
import dev.hapax.sdk.backup.tree.TreePath;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Walks the named paths in the order of the snapshot's tree, and leaves out what is excluded. */
final class SourceWalk {
  private static final byte[] CACHE_TAG = "CACHEDIR.TAG".getBytes(US_ASCII);
  private static final byte[] CACHE_SIGNATURE =
      "Signature: 8a477f597d28d172789f06886806bc55".getBytes(US_ASCII);

  /**
   * The types of proc, sysfs, devpts, cgroup, cgroup2, debugfs, tracefs and securityfs. Their files
   * are the kernel's state, and some never end.
   */
  private static final Set<Long> KERNEL_FILE_SYSTEMS =
      Set.of(
          0x9fa0L,
          0x62656572L,
          0x1cd1L,
          0x27e0ebL,
          0x63677270L,
          0x64626720L,
          0x74726163L,
          0x73636673L);

  interface Visitor {
    /** Enters a folder. The descriptor is null if the walk does not list the folder. */
    void enter(SourceFile source, @Nullable Descriptor folder);

    /** Enters a folder of a logical path, which does not exist on this machine. */
    void enterSynthetic(ByteString name);

    void leave();

    /** Visits anything but a folder. */
    void visit(SourceFile source) throws IOException;

    void problem(TreePath path, IOException cause);
  }

  /** A folder that is being walked. It has no descriptor if only named paths in it are wanted. */
  private record Level(
      TreePath displayPath,
      @Nullable Descriptor folder,
      long device,
      Iterator<byte[]> names,
      Patterns excludes,
      @Nullable Sources sources) {}

  private final BackupOptions options;
  private final Patterns absoluteExcludes;
  private final FileStatus.@Nullable Identity journals;
  private final Visitor visitor;

  /** The walk keeps its own stack, because a tree may be deeper than a thread's. */
  private final Deque<Level> levels = new ArrayDeque<>();

  private @Nullable IOException firstNamedFailure;
  private boolean hasReadNamed;

  /** The walk skips the journals' folder, whose files change during a backup. */
  SourceWalk(BackupOptions options, Path journals, Visitor visitor) throws IOException {
    this.journals =
        Files.isDirectory(journals)
            ? Descriptor.WORKING_FOLDER
                .statusOf(FileNames.bytesOf(journals), /* follows= */ true)
                .identity()
            : null;
    this.options = options;
    this.visitor = visitor;
    absoluteExcludes = Patterns.of(options.excludes(), /* absolute= */ true);
  }

  /** Walks the paths, and throws if none of the named paths can be opened. */
  void walk(Sources root) throws IOException {
    try {
      visitNamed(root, ByteString.EMPTY, Patterns.of(options.excludes(), /* absolute= */ false));
      while (!levels.isEmpty()) {
        if (Thread.interrupted()) {
          throw new InterruptedIOException("the backup was interrupted");
        }
        Level level = levels.getFirst();
        if (level.names().hasNext()) {
          step(level, level.names().next());
        } else {
          closeLevel();
          visitor.leave();
        }
      }
      if (firstNamedFailure != null && !hasReadNamed) {
        throw firstNamedFailure;
      }
    } finally {
      while (!levels.isEmpty()) {
        closeLevel();
      }
    }
  }

  private void step(Level level, byte[] lookup) throws IOException {
    ByteString name = Bytes.wrap(lookup);
    Patterns excludes = level.excludes().after(name);
    Sources sources = level.sources() == null ? null : level.sources().children().get(name);
    TreePath displayPath = level.displayPath().resolve(name);
    try {
      if (level.folder() == null || (sources != null && sources.named() != null)) {
        visitNamed(requireNonNull(sources), name, excludes);
        return;
      }
      FileStatus status = level.folder().statusOf(lookup, /* follows= */ false);
      boolean isFolder = status.identity().isFolder();
      boolean isExcluded =
          excludes.matches(isFolder, false) || (isFolder && status.identity().equals(journals));
      var source =
          new SourceFile(name, displayPath, level.folder(), lookup, /* follows= */ false, status);
      if (sources != null && !isFolder) {
        throw Refusal.invalid(
            "one of the paths leads through the link "
                + displayPath
                + ", which another one holds; give its real path");
      } else if (sources != null && isExcluded) {
        visitNamed(sources, name, excludes);
      } else if (!isExcluded && isFolder) {
        enter(source, level.device(), excludes, sources);
      } else if (!isExcluded) {
        visitor.visit(source);
      }
    } catch (IOException e) {
      if (sources != null) {
        firstNamedFailure = Objects.requireNonNullElse(firstNamedFailure, e);
        visitor.problem(displayPathOf(requireNonNull(sources.path())), e);
      } else if (!(e instanceof ErrnoException known && known.errno() == ErrnoException.ENOENT)) {
        // A file that was removed after the listing (ENOENT) is not a problem.
        visitor.problem(displayPath, e);
      }
    }
  }

  /** Maps "/" to an empty name, because the names below it get a slash before them anyway. */
  private static TreePath displayPathOf(Path path) {
    return TreePath.ROOT.resolve(
        path.getNameCount() == 0 ? ByteString.EMPTY : Bytes.wrap(FileNames.bytesOf(path)));
  }

  /** Visits a named path, or a folder on the way to one. No exclude applies to either. */
  private void visitNamed(Sources sources, ByteString name, Patterns excludes) throws IOException {
    Path path = sources.path();
    if (path == null) {
      visitor.enterSynthetic(name);
      push(TreePath.ROOT, null, 0, List.of(), excludes, sources);
      return;
    }
    byte[] lookup = FileNames.bytesOf(path);
    TreePath displayPath = displayPathOf(path);
    FileStatus status = Descriptor.WORKING_FOLDER.statusOf(lookup, sources.follows());
    var source =
        new SourceFile(
            name, displayPath, Descriptor.WORKING_FOLDER, lookup, sources.follows(), status);
    Sources.Named named = sources.named();
    if (named == null) {
      visitor.enter(source, null);
      push(displayPath, null, 0, List.of(), excludes, sources);
    } else if (status.identity().isFolder()) {
      Patterns byLogicalPath = absoluteExcludes;
      for (ByteString each : Sources.namesOf(named.logical())) {
        byLogicalPath = byLogicalPath.after(each);
      }
      Descriptor folder = source.openFolder();
      list(source, folder, folder::names, excludes.or(byLogicalPath), sources);
      hasReadNamed = true;
    } else {
      Refusal.require(
          sources.children().isEmpty(),
          "one of the paths leads through " + path + ", which is named too and is no folder");
      if (status.identity().isLink() && !Files.exists(path)) {
        // The link may lead to a disk that is not mounted.
        visitor.visit(source);
        throw new IOException(path + " is a link that leads nowhere");
      }
      visitor.visit(source);
      hasReadNamed = true;
    }
  }

  private void enter(
      SourceFile source, long parentDevice, Patterns excludes, @Nullable Sources sources)
      throws IOException {
    boolean isMountPoint = source.status().identity().device() != parentDevice;
    if (isMountPoint && options.oneFileSystem()) {
      enterAsEmpty(source, excludes, sources);
      return;
    }
    Descriptor folder;
    try {
      folder = source.openFolder();
    } catch (ErrnoException e) {
      if (e.errno() != ErrnoException.ENOENT) {
        enterAsEmpty(source, excludes, sources);
        visitor.problem(source.displayPath(), e);
      }
      return;
    }
    list(
        source,
        folder,
        () ->
            isMountPoint && KERNEL_FILE_SYSTEMS.contains(folder.fileSystemType())
                ? List.of()
                : namesUnlessCache(folder),
        excludes,
        sources);
  }

  private void enterAsEmpty(SourceFile source, Patterns excludes, @Nullable Sources sources) {
    visitor.enter(source, null);
    push(source.displayPath(), null, 0, List.of(), excludes, sources);
  }

  private interface Listing {
    List<byte[]> names() throws IOException;
  }

  private void list(
      SourceFile source,
      Descriptor folder,
      Listing listing,
      Patterns excludes,
      @Nullable Sources sources)
      throws IOException {
    List<byte[]> names;
    FileStatus status;
    try {
      // Opening the folder may have mounted a file system there.
      status = folder.status();
      names = listing.names();
    } catch (IOException e) {
      folder.close();
      throw e;
    }
    push(source.displayPath(), folder, status.identity().device(), names, excludes, sources);
    visitor.enter(
        new SourceFile(
            source.name(),
            source.displayPath(),
            source.folder(),
            source.lookup(),
            source.follows(),
            status),
        folder);
  }

  /** Lists only the tag of a cache, so that the folder is still marked after a restore. */
  private List<byte[]> namesUnlessCache(Descriptor folder) throws IOException {
    List<byte[]> names = folder.names();
    boolean isCache =
        options.excludesCaches()
            && Collections.binarySearch(names, CACHE_TAG, Arrays::compareUnsigned) >= 0
            && hasCacheSignature(folder);
    return isCache ? List.of(CACHE_TAG) : names;
  }

  private static boolean hasCacheSignature(Descriptor folder) {
    try {
      if (!folder.statusOf(CACHE_TAG, /* follows= */ false).identity().isFile()) {
        return false;
      }
      try (Descriptor tag = folder.openFile(CACHE_TAG, /* follows= */ false)) {
        byte[] start = new byte[CACHE_SIGNATURE.length];
        var _ = tag.read(start, 0, start.length, 0);
        return Arrays.equals(start, CACHE_SIGNATURE);
      }
    } catch (IOException e) {
      // The walk also visits the tag, and reports the problem then.
      return false;
    }
  }

  private void push(
      TreePath displayPath,
      @Nullable Descriptor folder,
      long device,
      List<byte[]> names,
      Patterns excludes,
      @Nullable Sources sources) {
    Collection<byte[]> all = names;
    if (sources != null && !sources.children().isEmpty()) {
      SortedSet<byte[]> joined = new TreeSet<>(Arrays::compareUnsigned);
      joined.addAll(names);
      sources.children().keySet().forEach(name -> joined.add(name.toByteArray()));
      all = joined;
    }
    levels.push(new Level(displayPath, folder, device, all.iterator(), excludes, sources));
  }

  private void closeLevel() throws IOException {
    Descriptor folder = levels.pop().folder();
    if (folder != null) {
      folder.close();
    }
  }
}

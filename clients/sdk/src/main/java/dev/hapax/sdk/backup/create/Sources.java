package dev.hapax.sdk.backup.create;

import com.google.protobuf.ByteString;
import dev.hapax.posix.FileNames;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.sdk.backup.tree.TreePath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The paths that a user has named, laid out as the snapshot will have them. Each instance is one
 * place in that tree: a named path, or a folder on the way to one.
 */
final class Sources {
  /**
   * A path as the user named it.
   *
   * @param stored its names in the snapshot
   * @param logical the absolute path that tells this backup's snapshots from others
   */
  record Named(Path path, List<ByteString> stored, Path logical) {}

  private final NavigableMap<ByteString, Sources> children = new TreeMap<>(Bytes::compare);
  private final List<String> logicalPaths = new ArrayList<>();

  /** The path that supplies the owner and mode. It is null for a synthetic folder. */
  private @Nullable Path path;

  private @Nullable Named named;
  private boolean follows = true;

  private Sources() {}

  static Sources of(List<Path> paths, Optional<Path> storedAs) throws IOException {
    Refusal.require(!paths.isEmpty(), "a backup needs a path");
    Refusal.require(
        storedAs.isEmpty() || paths.size() == 1, "a logical path can stand for only one path");
    List<Named> all = new ArrayList<>();
    for (Path path : paths) {
      Refusal.require(!path.toString().isEmpty(), "a path is empty");
      // A typing error, or a disk that is not mounted, must not pass for a backup.
      var _ = Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
      Path shown = storedAs.orElse(path);
      all.add(new Named(path, namesOf(shown), shown.toAbsolutePath().normalize()));
    }
    List<Named> places = new ArrayList<>(all);
    Set<Named> followed = new HashSet<>();
    for (Named each : all) {
      // A user who names a link wants its target.
      if (Files.isSymbolicLink(each.path()) && Files.exists(each.path())) {
        placeAmong(all, each.path().toRealPath())
            .ifPresentOrElse(places::add, () -> followed.add(each));
      }
    }
    places.sort(Comparator.comparingInt(it -> it.stored().size()));
    var root = new Sources();
    places.forEach(each -> root.add(each, storedAs.isEmpty(), followed.contains(each)));
    all.stream()
        .map(it -> TreePath.textOf(Bytes.wrap(FileNames.bytesOf(it.logical()))))
        .distinct()
        .sorted()
        .forEach(root.logicalPaths::add);
    return root;
  }

  /** Returns the path's names, without the root and any leading "..". */
  static List<ByteString> namesOf(Path path) {
    List<ByteString> names = new ArrayList<>();
    path.normalize().forEach(name -> names.add(Bytes.wrap(FileNames.bytesOf(name))));
    names.removeIf(name -> !FileNames.isName(name.toByteArray()));
    return names;
  }

  /** Returns the logical paths, which only the root has. */
  List<String> logicalPaths() {
    return logicalPaths;
  }

  NavigableMap<ByteString, Sources> children() {
    return children;
  }

  @Nullable Path path() {
    return path;
  }

  @Nullable Named named() {
    return named;
  }

  boolean follows() {
    return follows;
  }

  private void add(Named source, boolean hasRealAncestors, boolean isFollowed) {
    Sources place = this;
    List<ByteString> names = source.stored();
    for (int depth = 0; ; depth++) {
      Named above = place.named;
      if (above != null) {
        Refusal.require(
            above.logical().equals(ancestorOf(source.logical(), names.size() - depth)),
            "%s and %s would lie in the same place in the snapshot; give absolute paths"
                .formatted(above.path(), source.path()));
      }
      if (depth == names.size()) {
        break;
      }
      if (place.path == null && hasRealAncestors) {
        place.path = ancestorOf(source.logical(), names.size() - depth);
      }
      place = place.children.computeIfAbsent(names.get(depth), _ -> new Sources());
    }
    Refusal.require(
        !names.isEmpty() || Files.isDirectory(source.path()), "a file's logical path needs a name");
    place.named = source;
    place.path = source.path();
    place.follows = isFollowed;
  }

  private static Path ancestorOf(Path absolute, int levels) {
    return absolute.resolve("../".repeat(levels)).normalize();
  }

  /** Finds a link's target under another named path, where no exclude may then drop it. */
  private static Optional<Named> placeAmong(List<Named> all, Path target) throws IOException {
    for (Named other : all) {
      if (!Files.isSymbolicLink(other.path()) && target.startsWith(other.path().toRealPath())) {
        Path below = other.path().toRealPath().relativize(target);
        List<ByteString> stored =
            Stream.concat(other.stored().stream(), namesOf(below).stream()).toList();
        return Optional.of(
            new Named(other.path().resolve(below), stored, other.logical().resolve(below)));
      }
    }
    return Optional.empty();
  }
}

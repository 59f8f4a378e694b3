package dev.hapax.mount.folder;

import static java.util.Objects.requireNonNull;

import dev.hapax.mount.format.UnreadableException;
import dev.hapax.posix.FileNames;
import dev.hapax.posix.Libc;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.function.Consumer;

/** Visits everything in a backing folder. What is unreadable is reported, and the walk goes on. */
final class FolderWalk {
  /** Receives each entry's backing path, and the relative path that a mount shows for it. */
  interface Visitor {
    void file(Path backing, Path plain) throws IOException;

    default void link(Path backing, Path plain, byte[] target) throws IOException {}

    default void enter(Path backing, Path plain) throws IOException {}

    default void leave(Path backing, Path plain) throws IOException {}
  }

  private final Names names;
  private final Visitor visitor;
  private final Consumer<String> problems;

  private FolderWalk(Names names, Visitor visitor, Consumer<String> problems) {
    this.names = names;
    this.visitor = visitor;
    this.problems = problems;
  }

  static void run(BackingFolder folder, Consumer<String> problems, Visitor visitor)
      throws IOException {
    new FolderWalk(folder.names(), visitor, problems).within(folder.root, Path.of(""));
  }

  private void within(Path folder, Path plainFolder) throws IOException {
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder)) {
      for (Path entry : entries) {
        Path plain = entry;
        try {
          Path stored = requireNonNull(entry.getFileName());
          if (!(plainFolder.toString().isEmpty() && isHiddenAtTop(entry))) {
            plain = plainFolder.resolve(FileNames.pathOf(names.plainOf(stored)));
            visit(entry, plain);
          }
        } catch (IOException e) {
          problems.accept(plain + ": " + (e instanceof FileSystemException ? e : e.getMessage()));
        }
      }
    }
  }

  private boolean isHiddenAtTop(Path entry) {
    return names.isHiddenAtTop(entry) || (entry.endsWith("lost+found") && !Files.isReadable(entry));
  }

  private void visit(Path backing, Path plain) throws IOException {
    BasicFileAttributes kind =
        Files.readAttributes(backing, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
    if (kind.isDirectory()) {
      visitor.enter(backing, plain);
      within(backing, plain);
      visitor.leave(backing, plain);
    } else if (kind.isSymbolicLink()) {
      visitor.link(backing, plain, names.targetOf(Libc.readLink(backing)));
    } else if (kind.isRegularFile()) {
      visitor.file(backing, plain);
    } else {
      throw new UnreadableException("it is no file, folder or link");
    }
  }
}

package dev.hapax.mount.fuse;

import dev.hapax.mount.folder.Names;
import dev.hapax.mount.fuse.Nodes.Name;
import dev.hapax.mount.fuse.Nodes.Node;
import dev.hapax.posix.ErrnoException;
import dev.hapax.posix.FileStatus;
import dev.hapax.posix.Libc;
import dev.hapax.posix.PathHandle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;

/** The requests that look up, make, rename and remove the entries of folders. */
record EntryRequests(
    Names names, Nodes nodes, AttributeRequests attributes, ContentRequests contents) {
  private static final int RENAME_NOREPLACE = 1;
  private static final int RENAME_EXCHANGE = 2;
  private static final int SETGID = 02000;

  private interface Maker {
    void makeAt(Path backing) throws IOException;
  }

  /** Sends the reply, and returns whether the kernel has received the node. */
  private interface Answer {
    boolean send(Node node, PathHandle pinned) throws IOException;
  }

  void lookUp(Request request, Node folder, byte[] name) throws IOException {
    make(request, nameOf(folder, name), _ -> {});
  }

  void readLink(Request request, Node node) throws IOException {
    try (PathHandle link = nodes.pin(node)) {
      request.link(names.targetOf(link.readLink()));
    }
  }

  void makeFolder(Request request, Node folder, byte[] name, int mode) throws IOException {
    make(
        request,
        folder,
        name,
        backing -> {
          try (var made = PathHandle.of(Files.createDirectory(backing, initially("rwx------")))) {
            // The folder keeps a setgid bit that it has inherited.
            made.setMode(mode | (made.status().mode() & SETGID));
          }
        });
  }

  /** FIFOs, sockets and devices are refused. */
  void makeFile(Request request, Node folder, byte[] name, int mode) throws IOException {
    if (FileStatus.isFile(mode)) {
      make(request, folder, name, backing -> createFile(backing, mode));
    } else {
      request.fail(ErrnoException.EPERM);
    }
  }

  void makeLink(Request request, Node folder, byte[] name, byte[] target) throws IOException {
    Path stored = names.backingTargetOf(target);
    make(request, folder, name, link -> Files.createSymbolicLink(link, stored));
  }

  void addName(Request request, Node node, Node folder, byte[] name) throws IOException {
    try (PathHandle existing = nodes.pin(node)) {
      make(request, folder, name, existing::linkAs);
    }
  }

  void create(Request request, Node folder, byte[] name, int mode, FileInfo info)
      throws IOException {
    make(
        newNameOf(folder, name),
        backing -> createFile(backing, mode),
        (node, pinned) -> {
          FileStatus status = attributes.shownFor(pinned);
          info.setHandle(contents.open(node, pinned, true));
          boolean arrived = request.created(node.id, status, info);
          if (!arrived) {
            contents.close(node, info.handle());
          }
          return arrived;
        });
  }

  void remove(Request request, Node folder, byte[] plainName) throws IOException {
    Name name = nameOf(folder, plainName);
    try (PathHandle parent = nodes.pin(folder)) {
      Path backing = parent.path().resolve(name.stored());
      if (Files.isDirectory(backing, LinkOption.NOFOLLOW_LINKS)) {
        // The folder may be a program's working directory.
        displace(name, backing, Files::delete);
      } else {
        // A file is not pinned meanwhile, or NFS would keep it in its folder under another name.
        nodes.changingNames(() -> {
          FileStatus before = FileStatus.of(backing);
          Files.delete(backing);
          nodes.removed(name, before);
        });
      }
    }
    request.done();
  }

  void rename(Request request, Node folder, byte[] name, Node newFolder, byte[] newName, int flags)
      throws IOException {
    if (flags > RENAME_EXCHANGE) {
      throw new ErrnoException(ErrnoException.EINVAL, flags);
    }
    Name from = nameOf(folder, name);
    Name to = newNameOf(newFolder, newName);
    try (PathHandle oldParent = nodes.pin(folder);
        PathHandle newParent = nodes.pin(newFolder)) {
      Path source = oldParent.path().resolve(from.stored());
      Path target = newParent.path().resolve(to.stored());
      FileStatus.Identity moved = FileStatus.of(source).identity();
      Nodes.Change move =
          () -> {
            // NFS takes no flags, and RENAME_NOREPLACE is checked below.
            Libc.rename(source, target, flags & RENAME_EXCHANGE);
            nodes.moved(moved, from, to);
          };
      if (!Files.exists(target, LinkOption.NOFOLLOW_LINKS)) {
        nodes.changingNames(move);
      } else if (flags == RENAME_NOREPLACE) {
        throw new ErrnoException(ErrnoException.EEXIST, target);
      } else if (flags == RENAME_EXCHANGE) {
        makeDurable(source);
        makeDurable(target);
        FileStatus.Identity other = FileStatus.of(target).identity();
        nodes.changingNames(() -> {
          move.run();
          nodes.moved(other, to, from);
        });
      } else {
        makeDurable(source);
        displace(to, target, _ -> move.run());
      }
    }
    request.done();
  }

  /** Removes a node's name. A program that has just looked the name up can still open the node. */
  private void displace(Name name, Path backing, Maker change) throws IOException {
    try (PathHandle displaced = PathHandle.of(backing)) {
      nodes.changingNames(() -> {
        FileStatus before = displaced.status();
        change.makeAt(backing);
        Optional<Node> node = nodes.removed(name, before).filter(Node::isRemoved);
        if (node.isPresent()) {
          nodes.hold(node.get(), displaced);
        }
      });
    }
  }

  /**
   * Programs rename over a file without a sync, and expect the old or new one to survive a crash.
   */
  private void makeDurable(Path backing) throws IOException {
    try (PathHandle pinned = PathHandle.of(backing)) {
      if (pinned.status().identity().isFile()) {
        contents.makeDurable(pinned);
      }
    }
  }

  private void make(Request request, Node folder, byte[] name, Maker maker) throws IOException {
    make(request, newNameOf(folder, name), maker);
  }

  private void make(Request request, Name name, Maker maker) throws IOException {
    make(name, maker, (node, pinned) -> request.entry(node.id, attributes.shownFor(pinned)));
  }

  private void make(Name name, Maker maker, Answer answer) throws IOException {
    record Found(Node node, PathHandle pinned) {}
    Found found;
    try (PathHandle folder = nodes.pin(name.folder())) {
      Path backing = folder.path().resolve(name.stored());
      maker.makeAt(backing);
      found =
          nodes.withStableNames(() -> {
            try (PathHandle entry = PathHandle.of(backing)) {
              return new Found(nodes.add(name, entry.status().identity()), entry.copy());
            }
          });
    }
    boolean arrived = false;
    try (PathHandle pinned = found.pinned()) {
      arrived = answer.send(found.node(), pinned);
    } finally {
      if (!arrived) {
        nodes.forget(found.node(), 1);
      }
    }
  }

  private Name nameOf(Node folder, byte[] name) throws IOException {
    return new Name(folder, names.storedOf(name, folder.isRoot()));
  }

  private Name newNameOf(Node folder, byte[] name) throws IOException {
    return new Name(folder, names.storedOfNew(name, folder.isRoot()));
  }

  private static void createFile(Path backing, int mode) throws IOException {
    try (var made = PathHandle.of(Files.createFile(backing, initially("rw-------")))) {
      made.setMode(mode);
    }
  }

  /** The mode is set afterwards, since this process's umask is not the caller's. */
  private static FileAttribute<?> initially(String permissions) {
    return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions));
  }
}

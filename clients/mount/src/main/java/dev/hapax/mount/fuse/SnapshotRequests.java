package dev.hapax.mount.fuse;

import static dev.hapax.posix.NativeLibrary.stringAt;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.hapax.posix.ErrnoException;
import dev.hapax.sdk.HapaxException;
import dev.hapax.sdk.SnapshotFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Answers the requests of a mount of snapshots. A node's id is its inode number. */
final class SnapshotRequests implements Callbacks.Handler {
  /** A node, and the number of lookups that the kernel has not forgotten yet. */
  private record KnownNode(SnapshotNode node, long lookups) {}

  private final Map<Long, KnownNode> nodes = new ConcurrentHashMap<>();
  private final Map<Long, FileReader> readers = new ConcurrentHashMap<>();
  private final Map<Long, FolderCursor> listings = new ConcurrentHashMap<>();
  private final AtomicLong lastHandle = new AtomicLong();

  SnapshotRequests(SnapshotNode top) {
    nodes.put(top.status().identity().inode(), new KnownNode(top, Long.MAX_VALUE));
  }

  @Override
  public Set<Operation> operations() {
    return EnumSet.of(
        Operation.LOOKUP,
        Operation.FORGET,
        Operation.GETATTR,
        Operation.READLINK,
        Operation.OPEN,
        Operation.READ,
        Operation.RELEASE,
        Operation.OPENDIR,
        Operation.READDIR,
        Operation.RELEASEDIR,
        Operation.GETXATTR,
        Operation.LISTXATTR);
  }

  @Override
  public String describe(long id) {
    KnownNode known = nodes.get(id);
    return known != null && known.node() instanceof SnapshotNode.Stored stored
        ? stored.file().path()
        : "the mount";
  }

  @Override
  public void handle(Operation operation, Request request, long id, long[] args)
      throws IOException {
    SnapshotNode node = requireNonNull(nodes.get(id)).node();
    try {
      switch (operation) {
        case LOOKUP -> lookUp(request, node, stringAt(args[1]));
        case FORGET -> {
          request.none();
          forget(id, args[1]);
        }
        case GETATTR -> request.attributes(node.status());
        case READLINK ->
            request.link(
                node instanceof SnapshotNode.Latest latest
                    ? latest.target()
                    : fileOf(node).linkTarget());
        case OPEN -> open(request, new FileInfo(args[1]), readers, new FileReader(fileOf(node)));
        case READ -> request.data(handleOf(readers, args[3]).read(args[2], (int) args[1]));
        case OPENDIR -> open(request, new FileInfo(args[1]), listings, new SnapshotCursor(node));
        case READDIR -> handleOf(listings, args[3]).read(request, args[2], args[1]);
        case RELEASE, RELEASEDIR -> {
          (operation == Operation.RELEASE ? readers : listings)
              .remove(new FileInfo(args[1]).handle());
          request.done();
        }
        case GETXATTR -> request.attribute(attributeOf(node, stringAt(args[1])), args[2]);
        case LISTXATTR -> request.attribute(attributeNamesOf(node), args[1]);
        default -> throw new IllegalStateException(operation + " is not asked for");
      }
    } catch (HapaxException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  private void lookUp(Request request, SnapshotNode folder, byte[] name) throws ErrnoException {
    SnapshotNode child =
        folder.child(name).orElseThrow(() -> new ErrnoException(ErrnoException.ENOENT, "a name"));
    long id = child.status().identity().inode();
    nodes.merge(
        id, new KnownNode(child, 1), (old, _) -> new KnownNode(old.node(), old.lookups() + 1));
    if (!request.entry(id, child.status())) {
      forget(id, 1);
    }
  }

  private void forget(long id, long lookups) {
    nodes.computeIfPresent(
        id,
        (_, old) ->
            old.lookups() > lookups ? new KnownNode(old.node(), old.lookups() - lookups) : null);
  }

  private <T> void open(Request request, FileInfo info, Map<Long, T> handles, T opened) {
    long handle = lastHandle.incrementAndGet();
    info.setHandle(handle);
    info.keepCache();
    handles.put(handle, opened);
    if (!request.opened(info)) {
      handles.remove(handle);
    }
  }

  private static <T> T handleOf(Map<Long, T> handles, long info) {
    return requireNonNull(handles.get(new FileInfo(info).handle()));
  }

  private static SnapshotFile fileOf(SnapshotNode node) {
    return ((SnapshotNode.Stored) node).file();
  }

  private static byte[] attributeOf(SnapshotNode node, byte[] name) throws ErrnoException {
    Optional<byte[]> value =
        node instanceof SnapshotNode.Stored stored
            ? stored.file().attribute(name)
            : Optional.empty();
    return value.orElseThrow(() -> new ErrnoException(ErrnoException.ENODATA, "an attribute"));
  }

  private static byte[] attributeNamesOf(SnapshotNode node) {
    var list = new ByteArrayOutputStream();
    if (node instanceof SnapshotNode.Stored stored) {
      stored
          .file()
          .attributeNames()
          .forEach(name -> list.writeBytes(Arrays.copyOf(name, name.length + 1)));
    }
    return list.toByteArray();
  }

  /** An open file. It keeps its stream while the reads come in order. */
  private static final class FileReader {
    private final SnapshotFile file;
    private InputStream stream = InputStream.nullInputStream();
    private long next = -1;

    FileReader(SnapshotFile file) {
      this.file = file;
    }

    synchronized byte[] read(long position, int length) throws IOException {
      if (position != next) {
        stream = file.open(position);
      }
      // A read that fails leaves the stream anywhere.
      next = -1;
      byte[] bytes = stream.readNBytes(length);
      next = position + bytes.length;
      return bytes;
    }
  }

  private static final class SnapshotCursor extends FolderCursor {
    private final SnapshotNode folder;
    private Iterator<SnapshotNode> rest = Collections.emptyIterator();

    SnapshotCursor(SnapshotNode folder) {
      this.folder = folder;
    }

    @Override
    void rewind() {
      Stream.of(".", "..").forEach(name -> add(name.getBytes(US_ASCII), folder.status()));
      rest = folder.children().iterator();
    }

    @Override
    boolean advance() {
      if (!rest.hasNext()) {
        return false;
      }
      SnapshotNode child = rest.next();
      add(child.name(), child.status());
      return true;
    }
  }
}

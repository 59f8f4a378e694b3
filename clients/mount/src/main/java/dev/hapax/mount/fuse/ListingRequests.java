package dev.hapax.mount.fuse;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.hapax.mount.folder.Names;
import dev.hapax.mount.format.UnreadableException;
import dev.hapax.mount.fuse.Nodes.Node;
import dev.hapax.posix.ErrnoException;
import dev.hapax.posix.FileStatus;
import dev.hapax.posix.PathHandle;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The requests about open folders. */
final class ListingRequests {

  private final Names names;
  private final Nodes nodes;
  private final Consumer<String> failures;
  private final Map<Long, BackingCursor> byHandle = new ConcurrentHashMap<>();
  private final AtomicLong lastHandle = new AtomicLong();

  ListingRequests(Names names, Nodes nodes, Consumer<String> failures) {
    this.names = names;
    this.nodes = nodes;
    this.failures = failures;
  }

  void open(Request request, Node node, FileInfo info) throws IOException {
    info.setHandle(lastHandle.incrementAndGet());
    byHandle.put(info.handle(), new BackingCursor(node, nodes.pin(node)));
    if (!request.opened(info)) {
      close(info);
    }
  }

  void read(Request request, FileInfo info, long offset, long maxBytes) throws IOException {
    requireNonNull(byHandle.get(info.handle())).read(request, offset, maxBytes);
  }

  void release(Request request, FileInfo info) throws IOException {
    close(info);
    request.done();
  }

  void sync(Request request, Node node) throws IOException {
    try (PathHandle folder = nodes.pin(node);
        FileChannel entries = FileChannel.open(folder.path())) {
      entries.force(true);
    }
    request.done();
  }

  private void close(FileInfo info) throws IOException {
    requireNonNull(byHandle.remove(info.handle())).close();
  }

  private final class BackingCursor extends FolderCursor implements Closeable {
    private final Node node;
    private final PathHandle folder;

    private @Nullable DirectoryStream<Path> stream;
    private Iterator<Path> rest = Collections.emptyIterator();

    BackingCursor(Node node, PathHandle folder) {
      this.node = node;
      this.folder = folder;
    }

    @Override
    public synchronized void close() throws IOException {
      try (folder) {
        closeStream();
      }
    }

    @SuppressWarnings("StreamResourceLeak") // The stream stays open between requests.
    @Override
    void rewind() throws IOException {
      closeStream();
      stream = Files.newDirectoryStream(folder.path());
      rest = stream.iterator();

      for (String name : List.of(".", "..")) {
        addIfPresent(name.getBytes(US_ASCII), folder.path().resolve(name));
      }
    }

    @Override
    boolean advance() throws IOException {
      if (!rest.hasNext()) {
        return false;
      }
      Path backing = rest.next();
      Path stored = requireNonNull(backing.getFileName());
      try {
        if (!(node.isRoot() && names.isHiddenAtTop(stored))) {
          addIfPresent(names.plainOf(stored), backing);
        }
      } catch (UnreadableException foreign) {
        failures.accept(
            "%s in %s is not shown: %s"
                .formatted(stored, nodes.describe(node.id), foreign.getMessage()));
      }
      return true;
    }

    private void addIfPresent(byte[] name, Path backing) throws IOException {
      try {
        add(name, FileStatus.of(backing));
      } catch (ErrnoException e) {
        // An entry that has gone meanwhile is not listed.
        if (e.errno() != ErrnoException.ENOENT) {
          throw e;
        }
      }
    }

    private void closeStream() throws IOException {
      if (stream != null) {
        stream.close();
        stream = null;
      }
    }
  }
}

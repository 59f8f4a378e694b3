package dev.hapax.mount.fuse;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.hapax.mount.folder.Names;
import dev.hapax.mount.format.UnreadableException;
import dev.hapax.mount.fuse.Nodes.Node;
import dev.hapax.posix.ErrnoException;
import dev.hapax.posix.FileStatus;
import dev.hapax.posix.PinnedPath;
import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The requests about open folders. An offset is the number of entries that come before it. */
final class ListingRequests {
  private record Entry(byte[] name, FileStatus status) {}

  private final Names names;
  private final Nodes nodes;
  private final Consumer<String> failures;
  private final Map<Long, Listing> byHandle = new ConcurrentHashMap<>();
  private final AtomicLong lastHandle = new AtomicLong();

  ListingRequests(Names names, Nodes nodes, Consumer<String> failures) {
    this.names = names;
    this.nodes = nodes;
    this.failures = failures;
  }

  void open(Request request, Node node, FileInfo info) throws IOException {
    info.setHandle(lastHandle.incrementAndGet());
    byHandle.put(info.handle(), new Listing(node, nodes.pin(node)));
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
    try (PinnedPath folder = nodes.pin(node);
        FileChannel entries = FileChannel.open(folder.path())) {
      entries.force(true);
    }
    request.done();
  }

  private void close(FileInfo info) throws IOException {
    requireNonNull(byHandle.remove(info.handle())).close();
  }

  private final class Listing implements Closeable {
    private final Node node;
    private final PinnedPath folder;

    /** From the last answer on, since the kernel may have used only a part of that. */
    private final List<Entry> kept = new ArrayList<>();

    private long firstKept;
    private @Nullable DirectoryStream<Path> stream;
    private Iterator<Path> rest = Collections.emptyIterator();

    Listing(Node node, PinnedPath folder) {
      this.node = node;
      this.folder = folder;
    }

    synchronized void read(Request request, long offset, long maxBytes) throws IOException {
      if (offset == 0 || offset < firstKept || stream == null) {
        rewind();
      }
      while (firstKept < offset && has(0)) {
        kept.removeFirst();
        firstKept++;
      }
      MemorySegment buffer = request.arena.allocate(maxBytes, Long.BYTES);
      long used = 0;
      for (int i = 0; has(i); i++) {
        Entry entry = kept.get(i);
        long bytes =
            request.addEntry(buffer.asSlice(used), entry.name(), entry.status(), offset + i + 1);
        if (bytes > maxBytes - used) {
          break;
        }
        used += bytes;
      }
      request.data(buffer, used);
    }

    @Override
    public synchronized void close() throws IOException {
      try (folder) {
        closeStream();
      }
    }

    @SuppressWarnings("StreamResourceLeak") // The stream stays open between requests.
    private void rewind() throws IOException {
      closeStream();
      stream = Files.newDirectoryStream(folder.path());
      rest = stream.iterator();
      kept.clear();
      firstKept = 0;
      for (String name : List.of(".", "..")) {
        add(name.getBytes(US_ASCII), folder.path().resolve(name));
      }
    }

    /** Reads on until that many entries are kept, or the folder ends. */
    private boolean has(int index) throws IOException {
      while (kept.size() <= index && rest.hasNext()) {
        Path backing = rest.next();
        Path stored = requireNonNull(backing.getFileName());
        try {
          if (!(node.isRoot() && names.isHiddenAtTop(stored))) {
            add(names.plainOf(stored), backing);
          }
        } catch (UnreadableException foreign) {
          failures.accept(
              "%s in %s is not shown: %s"
                  .formatted(stored, nodes.describe(node.id), foreign.getMessage()));
        }
      }
      return index < kept.size();
    }

    private void add(byte[] name, Path backing) throws IOException {
      try {
        kept.add(new Entry(name, FileStatus.of(backing)));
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

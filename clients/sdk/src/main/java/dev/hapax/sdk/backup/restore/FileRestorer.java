package dev.hapax.sdk.backup.restore;

import com.google.protobuf.ByteString;
import dev.hapax.posix.Descriptor;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.backup.Block;
import dev.hapax.protocol.backup.Entry;
import dev.hapax.sdk.backup.store.BlockFetcher;
import dev.hapax.sdk.backup.store.PackReader;
import dev.hapax.sdk.backup.tree.TreePath;
import dev.hapax.sdk.backup.tree.Trees;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Restores one regular file, whose blocks may arrive on several threads. The last finishes it. */
final class FileRestorer {
  private final TargetFolder folder;
  private final Entry entry;
  private final TreePath path;
  private final Problems problems;
  private final LongConsumer progress;
  private final CompletableFuture<Boolean> outcome = new CompletableFuture<>();

  /** The walk holds one reference, and so does each unfinished task. */
  private final AtomicInteger references = new AtomicInteger(1);

  private @Nullable OpenFile openFile;
  private volatile boolean hasFailed;
  private volatile boolean endsInHole;

  interface Queue {
    void add(@Nullable Block block, BlockFetcher.Task task);
  }

  private record OpenFile(Placement placement, Descriptor file) {}

  FileRestorer(TargetFolder folder, Entry entry, Problems problems, LongConsumer progress) {
    this.folder = folder;
    this.entry = entry;
    this.problems = problems;
    this.progress = progress;
    path = folder.path().resolve(entry.getName());
    folder.retain();
  }

  /** Returns a future that tells whether the file was restored. */
  CompletableFuture<Boolean> outcome() {
    return outcome;
  }

  void start(Trees trees, Queue fetcher) {
    boolean isQueued = false;
    try {
      queueBlocks(trees, fetcher);
      isQueued = true;
    } finally {
      if (!isQueued) {
        hasFailed = true;
        release();
      }
    }
    // A last task takes over the walk's reference, so no file is finished on the walk's thread.
    fetcher.add(null, new Write(0, entry.getData()));
  }

  private void queueBlocks(Trees trees, Queue fetcher) {
    Trees.Cursor<Block> blocks = trees.blocksOf(entry);
    long position = entry.getData().size();
    for (Block block;
        !hasFailed && (block = blocks.nextPastDamage(it -> fail(it.getMessage()))) != null;
        position += block.getLength()) {
      endsInHole = Trees.isHole(block);
      if (endsInHole) {
        progress.accept(block.getLength());
      } else {
        references.incrementAndGet();
        fetcher.add(block, new Write(position, null));
      }
    }
    if (position != entry.getSize()) {
      fail("its blocks do not add up to its size");
    }
  }

  private synchronized void fail(String reason) {
    if (!hasFailed) {
      hasFailed = true;
      problems.report(path, reason);
    }
  }

  private void attempt(Problems.Step step) {
    if (!hasFailed && !problems.succeeds(path, step)) {
      hasFailed = true;
    }
  }

  private synchronized OpenFile openFile() throws IOException {
    if (openFile == null) {
      var placement =
          new Placement(folder, entry, /* takesLong= */ entry.getSize() > PackReader.PAGE_BYTES);
      openFile = new OpenFile(placement, folder.descriptor().createFile(placement.initialName()));
    }
    return openFile;
  }

  private void write(byte[] bytes, long position) throws IOException {
    openFile().file().write(bytes, position);
    progress.accept(bytes.length);
  }

  private void release() {
    if (references.decrementAndGet() == 0) {
      try {
        finish();
      } finally {
        outcome.complete(!hasFailed);
        folder.release();
      }
    }
  }

  private synchronized void finish() {
    OpenFile made = openFile;
    if (made == null) {
      return;
    }
    attempt(() -> {
      if (endsInHole) {
        made.file().setSize(entry.getSize());
      }
      Metadata.apply(made.file(), entry, path, problems);
    });
    // A network file system may report a failed write only on close.
    if (!problems.succeeds(path, made.file()::close)) {
      hasFailed = true;
    }
    if (hasFailed) {
      problems.attempt(path, made.placement()::discard);
    } else {
      attempt(made.placement()::commit);
    }
  }

  /** Writes a block, or else the bytes that the entry itself holds. */
  private final class Write implements BlockFetcher.Task {
    private final long position;
    private final @Nullable ByteString inEntry;

    Write(long position, @Nullable ByteString inEntry) {
      this.position = position;
      this.inEntry = inEntry;
    }

    @Override
    public void accept(byte[] bytes) {
      boolean isWritten = false;
      try {
        attempt(() -> write(inEntry == null ? bytes : inEntry.toByteArray(), position));
        isWritten = true;
      } finally {
        if (!isWritten) {
          hasFailed = true;
        }
        release();
      }
    }

    @Override
    public void damaged(Refusal damage) {
      try {
        fail(damage.getMessage());
      } finally {
        release();
      }
    }

    @Override
    public void cancel() {
      hasFailed = true;
      release();
    }
  }
}

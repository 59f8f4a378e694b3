package dev.hapax.sdk.backup.store;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.backup.Block;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Reads many blocks, in batches, on several threads. A batch's tasks run in the order in which they
 * were added, and no batch starts before an earlier one has.
 */
public final class BlockFetcher implements AutoCloseable {
  private static final int THREADS = 3;
  private static final int MAX_BATCH_PAGES = 80;

  private static final int MAX_BATCH_TASKS = 2048;

  /** This limit keeps a restore within 1,024 open files. */
  private static final int MAX_BATCH_FOLDERS = 192;

  /** The receiver of a block. Exactly one of its methods is called. */
  public interface Task {
    void accept(byte[] bytes);

    void damaged(Refusal damage);

    /** Is called if the whole fetch has failed, because of another task or a request. */
    default void cancel() {}
  }

  private record Item(@Nullable Block block, Task task) {}

  private record Page(ByteString pack, long number) {}

  private final Packs packs;
  private final boolean salvages;
  private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);
  private final Semaphore idle = new Semaphore(THREADS);
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private final Set<Page> pages = new HashSet<>();
  private List<Item> batch = new ArrayList<>();
  private int folders;

  public BlockFetcher(Packs packs, boolean salvages) {
    this.packs = packs;
    this.salvages = salvages;
  }

  /** Queues a task, which gets no bytes if the block is null. Throws an earlier task's failure. */
  public void add(@Nullable Block block, Task task) {
    batch.add(new Item(block, task));
    if (block != null) {
      long end = block.getOffset() + Math.min(block.getLength(), PackFormat.MAX_BLOCK_BYTES);
      for (long number = block.getOffset() / PackReader.PAGE_BYTES;
          number * PackReader.PAGE_BYTES < end;
          number++) {
        pages.add(new Page(block.getPack(), number));
      }
    }
    if (pages.size() >= MAX_BATCH_PAGES
        || batch.size() == MAX_BATCH_TASKS
        || folders >= MAX_BATCH_FOLDERS) {
      start();
    }
    requireNoFailure();
  }

  /** Notes that the following tasks keep one more folder open. */
  public void countFolder() {
    folders++;
  }

  /** Reads the block on this thread, for a task that needs further blocks. */
  public static void runNow(PackReader reader, @Nullable Block block, Task task) {
    Runnable outcome = task::cancel;
    try {
      outcome = read(reader, new Item(block, task));
    } finally {
      outcome.run();
    }
  }

  /** Waits for all tasks. */
  public void finish() {
    start();
    threads.close();
    requireNoFailure();
  }

  /** Cancels the tasks that have not run. */
  @Override
  public void close() {
    failure.compareAndSet(null, new CancellationException());
    threads.close();
    batch.forEach(item -> item.task().cancel());
  }

  private void start() {
    List<Item> items = batch;
    batch = new ArrayList<>();
    pages.clear();
    folders = 0;
    idle.acquireUninterruptibly();
    threads.execute(() -> {
      try {
        run(items);
      } finally {
        idle.release();
      }
    });
  }

  private void run(List<Item> items) {
    var reader = new PackReader(packs, salvages);
    if (failure.get() == null) {
      keepingFailure(
          () -> reader.prefetch(items.stream().map(Item::block).filter(Objects::nonNull).toList()));
    }
    for (Item item : items) {
      keepingFailure(() -> {
        if (failure.get() == null) {
          runNow(reader, item.block(), item.task());
        } else {
          item.task().cancel();
        }
      });
    }
  }

  /** Reads the block, and returns the call that delivers the result to the task. */
  private static Runnable read(PackReader reader, Item item) {
    try {
      byte[] bytes = item.block() == null ? new byte[0] : reader.read(item.block());
      return () -> item.task().accept(bytes);
    } catch (Refusal refusal) {
      refusal.rethrowUnlessDamage();
      return () -> item.task().damaged(refusal);
    }
  }

  private void keepingFailure(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException | Error e) {
      failure.compareAndSet(null, e);
    }
  }

  private void requireNoFailure() {
    switch (failure.get()) {
      case RuntimeException e -> throw e;
      case Error e -> throw e;
      case null, default -> {}
    }
  }
}

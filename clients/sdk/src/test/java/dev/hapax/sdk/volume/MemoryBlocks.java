package dev.hapax.sdk.volume;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VolumeLimits;
import dev.hapax.protocol.volume.Run;
import java.util.Iterator;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * A volume's committed state in memory, with the server's limits and whatever faults a test adds.
 */
final class MemoryBlocks implements BlockStore {
  private static final int BLOCK = VolumeLimits.BLOCK_BYTES;

  final AtomicInteger reads = new AtomicInteger();

  volatile Consumer<List<Run>> beforeCommit = _ -> {};
  volatile Runnable afterCommit = () -> {};
  volatile Consumer<List<Run>> afterRead = _ -> {};

  private final long size;
  private final TreeMap<Long, byte[]> blocks = new TreeMap<>();

  MemoryBlocks(long size) {
    this.size = size;
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public boolean isReadOnly() {
    return false;
  }

  @Override
  public ByteString read(List<Run> runs) {
    reads.incrementAndGet();
    ByteString data;
    synchronized (this) {
      data =
          Bytes.join(
              runs.stream()
                  .flatMapToLong(
                      it -> LongStream.range(it.getFirst(), it.getFirst() + it.getCount()))
                  .limit(300)
                  .mapToObj(it -> Bytes.wrap(blocks.getOrDefault(it, Batch.ZEROS)))
                  .toList());
    }
    afterRead.accept(runs);
    return data;
  }

  @Override
  public synchronized List<Run> map(Run run) {
    return LongStream.range(run.getFirst(), run.getFirst() + run.getCount())
        .mapToObj(it ->
            Run.newBuilder().setFirst(it).setCount(1).setZeros(!blocks.containsKey(it)).build())
        .toList();
  }

  @Override
  public void write(List<Run> runs, List<byte[]> written, Runnable awaitTurn) {
    Refusal.require(
        runs.size() <= VolumeLimits.MAX_RUNS
            && written.size() <= VolumeLimits.MAX_WRITE_BYTES / BLOCK,
        "too large");
    Refusal.require(
        IntStream.range(1, runs.size())
            .allMatch(i ->
                runs.get(i).getFirst() >= runs.get(i - 1).getFirst() + runs.get(i - 1).getCount()),
        "out of order");
    awaitTurn.run();
    beforeCommit.accept(runs);
    synchronized (this) {
      Iterator<byte[]> next = written.iterator();
      for (Run run : runs) {
        blocks.subMap(run.getFirst(), run.getFirst() + run.getCount()).clear();
        LongStream.range(0, run.getZeros() ? 0 : run.getCount())
            .forEach(i -> blocks.put(run.getFirst() + i, next.next()));
      }
    }
    afterCommit.run();
  }

  synchronized byte[] bytes() {
    byte[] all = new byte[(int) size];
    blocks.forEach((block, bytes) -> System.arraycopy(bytes, 0, all, (int) (block * BLOCK), BLOCK));
    return all;
  }
}

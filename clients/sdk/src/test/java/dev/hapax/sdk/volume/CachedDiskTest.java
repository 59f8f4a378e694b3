package dev.hapax.sdk.volume;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VolumeLimits;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.volume.Run;
import dev.hapax.sdk.Disk;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class CachedDiskTest {
  private static final int BLOCK = VolumeLimits.BLOCK_BYTES;
  private static final int MIB = 1 << 20;

  /** Three times the cache. */
  private final MemoryBlocks store = new MemoryBlocks(24 * MIB);

  private final Disk disk = open(store, Duration.ofSeconds(30));

  /** Each thread has every fourth stripe of 1,000 bytes, so that all of them share each block. */
  @Test
  void threadsThatShareBlocksMatchAModelWhileRequestsAndAnswersGetLost() {
    store.beforeCommit = _ -> failSometimes();
    store.afterCommit = CachedDiskTest::failSometimes;
    store.afterRead = _ -> failSometimes();
    byte[] model = new byte[24 * MIB];
    IntStream.range(0, 4)
        .boxed()
        .gather(
            Gatherers.mapConcurrent(
                4,
                thread -> {
                  var random = new Random(thread);
                  for (int step = 0; step < 4000; step++) {
                    int at =
                        4000 * random.nextInt(random.nextBoolean() ? 20 : 6000) + 1000 * thread;
                    byte[] bytes = new byte[1000];
                    switch (random.nextInt(4)) {
                      case 0 -> disk.zero(at, bytes.length);
                      case 1 -> {
                        random.nextBytes(bytes);
                        disk.write(at, ByteBuffer.wrap(bytes));
                      }
                      default -> {
                        disk.read(at, ByteBuffer.wrap(bytes));
                        assertThat(bytes).isEqualTo(Arrays.copyOfRange(model, at, at + 1000));
                      }
                    }
                    System.arraycopy(bytes, 0, model, at, bytes.length);
                    if (step % 20 == 0) {
                      disk.flush();
                    }
                  }
                  return thread;
                }))
        .forEach(_ -> {});
    disk.close();
    assertThat(Arrays.mismatch(store.bytes(), model)).isEqualTo(-1);
  }

  @Test
  void rangesOfAnyLengthAndTheirMapMatchAModel() {
    var random = new Random(1);
    byte[] model = new byte[24 * MIB];
    for (int step = 0; step < 1500; step++) {
      int length = 1 + random.nextInt(1 << random.nextInt(22));
      int at = random.nextInt(model.length - length);
      switch (random.nextInt(5)) {
        case 0 -> {
          disk.zero(at, length);
          Arrays.fill(model, at, at + length, (byte) 0);
        }
        case 1, 2 -> {
          Arrays.fill(model, at, at + length, (byte) (step | 1));
          disk.write(at, ByteBuffer.wrap(model, at, length));
        }
        case 3 ->
            assertThat(Arrays.mismatch(read(disk, at, length), 0, length, model, at, at + length))
                .isEqualTo(-1);
        default -> {
          int from = at;
          for (Disk.Stretch stretch : disk.map(at, length)) {
            int block = from / BLOCK * BLOCK;
            for (from += (int) stretch.length(); block < from; block += BLOCK) {
              assertThat(stretch.zeros())
                  .isEqualTo(Arrays.equals(model, block, block + BLOCK, Batch.ZEROS, 0, BLOCK));
            }
          }
          assertThat(from).isEqualTo(at + length);
        }
      }
    }
    disk.flush();
    assertThat(Arrays.mismatch(store.bytes(), model)).isEqualTo(-1);
  }

  @Test
  void anAnswerThatAWriteHasOvertakenIsNotCached() throws Exception {
    var isRead = new CompletableFuture<Boolean>();
    var mayAnswer = new CompletableFuture<Boolean>();
    store.afterRead =
        _ -> {
          isRead.complete(true);
          mayAnswer.join();
        };
    var reading = CompletableFuture.supplyAsync(() -> read(disk, 0, BLOCK));
    isRead.get();
    disk.write(0, filled(7, BLOCK));
    disk.flush();
    mayAnswer.complete(true);
    reading.get();
    assertThat(read(disk, 0, BLOCK)).containsOnly(7);
  }

  @Test
  void scatteredChangesStayWithinWhatTheServerTakes() {
    var large = new MemoryBlocks(1L << 40);
    var commits = new AtomicInteger();
    large.afterCommit = commits::incrementAndGet;
    try (Disk scattered = open(large, Duration.ofSeconds(30))) {
      scattered.zero(0, 1L << 39);
      for (long i = 0; i < 10_000; i++) {
        scattered.write(i * 3 * BLOCK, filled(1, BLOCK));
      }
      for (long i = 0; i < 10_000; i++) {
        scattered.zero(i * 6 * BLOCK, BLOCK);
      }
    }
    assertThat(commits).hasValueGreaterThan(4);
  }

  @Test
  void aWriteThatCannotBeSentIsReportedKeptAndBounded() {
    store.beforeCommit =
        _ -> {
          throw Refusal.unavailable("the server is away");
        };
    Disk impatient = open(store, Duration.ofMillis(500));
    impatient.write(0, filled(1, BLOCK));
    assertThatThrownBy(impatient::flush).hasMessageContaining("the server is away");
    assertThatThrownBy(
            () -> {
              for (int i = 0; i < 5; i++) {
                impatient.write(BLOCK, filled(2, 20 * MIB));
              }
            })
        .hasMessageContaining("gave up");
    store.beforeCommit = _ -> {};
    while (store.bytes()[0] != 1) {
      Thread.onSpinWait();
    }
  }

  @Test
  void aTrimGetsAVolumeMovingThatIsOverItsQuota() {
    var trimmed = new AtomicBoolean();
    store.beforeCommit =
        runs -> {
          trimmed.compareAndSet(false, runs.stream().anyMatch(Run::getZeros));
          if (!trimmed.get()) {
            throw new Refusal(Reason.QUOTA_EXCEEDED, "no room");
          }
        };
    disk.write(0, filled(1, BLOCK));
    assertThatThrownBy(disk::flush).hasMessage("no room");
    assertThatThrownBy(() -> disk.write(BLOCK, filled(1, BLOCK))).hasMessage("no room");
    disk.zero(MIB, MIB);
    disk.flush();
    assertThat(store.bytes()[0]).isOne();
  }

  @Test
  void onceFencedEveryRequestFails() {
    store.beforeCommit =
        _ -> {
          throw new Refusal(Reason.CONFLICT, "fenced");
        };
    disk.write(0, filled(1, BLOCK));
    assertThatThrownBy(disk::flush).hasMessage("fenced");
    assertThatThrownBy(() -> disk.write(0, filled(1, BLOCK))).hasMessage("fenced");
    assertThatThrownBy(() -> read(disk, 0, 1)).hasMessage("fenced");
    assertThatThrownBy(disk::close).hasMessage("fenced");
  }

  @Test
  void aDamagedBlockFailsOnlyTheReadsOfItself() {
    store.afterRead =
        runs -> {
          if (runs.stream()
              .anyMatch(it -> it.getFirst() <= 40 && 40 < it.getFirst() + it.getCount())) {
            throw Refusal.damaged("bad block");
          }
        };
    for (long block = 0; block < 100; block++) {
      long at = block * BLOCK;
      if (block == 40) {
        assertThatThrownBy(() -> read(disk, at, BLOCK)).hasMessage("bad block");
      } else {
        assertThat(read(disk, at, BLOCK)).containsOnly(0);
      }
    }
  }

  @Test
  void smallReadsInARowAreFetchedAhead() {
    for (int at = 0; at < 16 * MIB; at += BLOCK) {
      read(disk, at, BLOCK);
    }
    assertThat(store.reads).hasValueLessThan(100);
  }

  private static void failSometimes() {
    if (ThreadLocalRandom.current().nextInt(50) == 0) {
      throw Refusal.unavailable("lost");
    }
  }

  private static Disk open(BlockStore store, Duration patience) {
    return new CachedDisk(store, 8 * MIB, patience, _ -> {});
  }

  private static ByteBuffer filled(int value, int length) {
    byte[] bytes = new byte[length];
    Arrays.fill(bytes, (byte) value);
    return ByteBuffer.wrap(bytes);
  }

  private static byte[] read(Disk disk, long at, int length) {
    byte[] bytes = new byte[length];
    disk.read(at, ByteBuffer.wrap(bytes));
    return bytes;
  }
}

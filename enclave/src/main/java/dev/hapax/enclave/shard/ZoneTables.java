package dev.hapax.enclave.shard;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Aead;
import dev.hapax.crypto.Prf;
import dev.hapax.enclave.privacy.DummyTags;
import dev.hapax.enclave.privacy.PrivacyPolicy;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.CounterPage;
import dev.hapax.protocol.shard.CounterRecord;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Cleaner;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A zone's counters and dummy tags on one shard. The counters are used only when they have counted
 * exactly the epoch's writes, so they never undercount.
 */
final class ZoneTables {
  private static final Cleaner CLEANER = Cleaner.create();
  private static final int PAGE_BYTES = 256 * 1024;
  private static final long OVERHEAD_BYTES = 1024;
  private static final long UNUSABLE = -1;

  private final long bytes;
  private final Supplier<DummyTags<ByteString>> newDummyTags;

  /** This lies off the heap, so that it is freed at once and takes no more than its size. */
  private final MemorySegment memory;

  private final Cleaner.Cleanable freeing;
  private final PrivacyPolicy.@Nullable Counters counters;
  private DummyTags<ByteString> dummyTags;

  /** The id of the epoch that the tables belong to, or 0 for none yet. */
  private long epochId;

  private long counted;
  private long loadedBytes;

  @SuppressWarnings("MustBeClosedChecker") // The arena is closed by free, or else by the cleaner.
  ZoneTables(ZoneEpoch epoch) {
    bytes = bytesFor(epoch);
    int percent = epoch.zone().privacy().getDummyPercent();
    int shards = epoch.shards();
    newDummyTags = () -> new DummyTags<>(percent, shards, Bytes.randomness());
    dummyTags = newDummyTags.get();
    Arena arena = Arena.ofShared();
    memory = arena.allocate(epoch.policy().counterBytes(), Long.BYTES);
    counters =
        memory.byteSize() == 0
            ? null
            : epoch.policy().countIn(memory.asByteBuffer(), Bytes.randomness());
    freeing = CLEANER.register(this, arena::close);
  }

  static boolean areNeededFor(ZoneEpoch epoch) {
    return bytesFor(epoch) > OVERHEAD_BYTES;
  }

  static long bytesFor(ZoneEpoch epoch) {
    return OVERHEAD_BYTES
        + epoch.policy().counterBytes()
        + (epoch.zone().privacy().getDummyPercent() > 0 ? DummyTags.bytesFor(epoch.shards()) : 0);
  }

  long bytes() {
    return bytes;
  }

  void free() {
    freeing.clean();
  }

  /** A look-up may keep the result past the lease, and then counts it in its own budget. */
  DummyTags<ByteString> dummyTags() {
    return dummyTags;
  }

  /**
   * Makes the tables match the epoch, and starts a new epoch if they cannot. Returns false and
   * changes nothing if the host should first load the counters that it keeps.
   */
  boolean bindToEpoch(ZoneEpoch epoch, int writes, boolean loaded) {
    boolean lost = counters != null && !match(epoch) && epoch.chunks() > 0;
    if (lost && epoch.policy().savesCounters()) {
      if (!loaded) {
        return false;
      }
      requireNotEvicted(epoch);
    }
    if (lost || (counters != null && match(epoch) && !counters.haveRoomFor(writes))) {
      epoch.rotate();
    }
    if (counters == null ? epochId != epoch.id() : !match(epoch)) {
      reset(epoch);
    }
    return true;
  }

  int copyFor(ByteString fingerprint) {
    counted++;
    return counters == null ? 0 : counters.copyFor(fingerprint);
  }

  int newestCopy(ByteString fingerprint) {
    return counters == null ? 0 : counters.newestCopy(fingerprint);
  }

  /** Returns the log record of the batch that was counted last. */
  ByteString encryptBatch(ZoneEpoch epoch, List<ByteString> fingerprints) {
    return encrypt(epoch, CounterRecord.newBuilder().setFingerprints(Bytes.join(fingerprints)));
  }

  /** Every page is saved, changed or not, since the changes would show which chunks recur. */
  CounterPage save(ZoneEpoch epoch, long offset) {
    requireNotEvicted(epoch);
    Refusal.require(
        match(epoch) && offset >= 0 && offset < memory.byteSize(),
        "the enclave has no such counters to save");
    MemorySegment page = memory.asSlice(offset, Math.min(PAGE_BYTES, memory.byteSize() - offset));
    CounterRecord.Builder record =
        CounterRecord.newBuilder()
            .setOffset(offset)
            .setPage(ByteString.copyFrom(page.asByteBuffer()));
    return CounterPage.newBuilder()
        .setRecord(encrypt(epoch, record))
        .setNext((offset + page.byteSize()) % memory.byteSize())
        .build();
  }

  /** Takes a full copy of the counters, if there is one, and then the later batches in order. */
  void load(ZoneEpoch epoch, boolean first, List<ByteString> boxes) {
    if (first) {
      reset(epoch);
    }
    requireNotEvicted(epoch);
    Aead aead = epoch.counterAead();
    for (ByteString box : boxes) {
      CounterRecord record = aead.decrypt(Format.COUNTER_RECORD, CounterRecord.parser(), box);
      if (record.getPage().isEmpty()) {
        countAgain(record);
      } else {
        loadPage(record);
      }
    }
  }

  private void countAgain(CounterRecord batch) {
    List<ByteString> fingerprints = Bytes.split(batch.getFingerprints(), Prf.BYTES);
    requireInOrder(counted >= 0 && counted + fingerprints.size() == batch.getChunks());
    fingerprints.forEach(this::copyFor);
  }

  /** Until the last page the count is negative, and identifies the copy that is being loaded. */
  private void loadPage(CounterRecord record) {
    long whileLoading = UNUSABLE - record.getChunks();
    requireInOrder(
        record.getOffset() == loadedBytes && (loadedBytes == 0 || counted == whileLoading));
    record.getPage().copyTo(memory.asSlice(loadedBytes).asByteBuffer());
    loadedBytes += record.getPage().size();
    counted = loadedBytes == memory.byteSize() ? record.getChunks() : whileLoading;
  }

  private ByteString encrypt(ZoneEpoch epoch, CounterRecord.Builder record) {
    return epoch
        .counterAead()
        .encrypt(Format.COUNTER_RECORD, record.setChunks(counted).build().toByteArray());
  }

  private boolean match(ZoneEpoch epoch) {
    return epochId == epoch.id() && counted == epoch.chunks();
  }

  private void reset(ZoneEpoch epoch) {
    if (epochId != 0) {
      memory.fill((byte) 0);
    }
    dummyTags = newDummyTags.get();
    epochId = epoch.id();
    counted = 0;
    loadedBytes = 0;
  }

  /** An eviction just after loading is no reason to end the epoch, so the host must retry. */
  private void requireNotEvicted(ZoneEpoch epoch) {
    if (epochId != epoch.id()) {
      throw Refusal.unavailable("the zone's counters have just made way for other tables");
    }
  }

  private static void requireInOrder(boolean inOrder) {
    if (!inOrder) {
      throw Refusal.damaged("a record of the zone's counters is missing or out of order");
    }
  }
}

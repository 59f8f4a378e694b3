package dev.hapax.lab.scheme;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.privacy.DummyTags;
import dev.hapax.enclave.privacy.HotChunks;
import dev.hapax.enclave.privacy.PrivacyPolicy;
import dev.hapax.enclave.privacy.TableBytes;
import dev.hapax.enclave.segment.Address;
import dev.hapax.enclave.segment.IndexedAddress;
import dev.hapax.lab.workload.Chunks;
import dev.hapax.protocol.Limits;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.util.Arrays;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** One shard's part of a zone: what its enclave does with a batch, less the encryption. */
final class ZoneShard {
  /** Top-k only has to tell a chunk that is stored from one that is not. */
  private static final IndexedAddress SOMEWHERE =
      new IndexedAddress(
          new Address(0, ByteString.copyFromUtf8("x".repeat(Limits.ID_BYTES)), 0), 0);

  private final Chunks chunks;
  private final TagTable tagTable;
  private final PrivacyPolicy policy;
  private final @Nullable HotChunks hot;
  private final int shards;
  private final int dummyPercent;
  private final RandomGenerator random;
  private final long orderKey;

  private PrivacyPolicy.@Nullable Counters counters;
  private @Nullable DummyTags<Integer> dummyTags;

  // Tags are numbered in order, so a lower one is from before the epoch, or from a forgotten index.
  private int firstTagOfEpoch;
  private int firstTagOfIndex;

  private long writes;
  private long lookups;
  private long indexEntries;

  ZoneShard(
      Chunks chunks,
      TagTable tagTable,
      PrivacyPolicy policy,
      int shards,
      int topK,
      int dummyPercent,
      RandomGenerator random) {
    this.chunks = chunks;
    this.tagTable = tagTable;
    this.policy = policy;
    this.shards = shards;
    this.dummyPercent = dummyPercent;
    this.random = random;
    hot = topK == 0 ? null : new HotChunks(topK);
    orderKey = random.nextLong();
    startEpoch();
  }

  void startEpoch() {
    firstTagOfEpoch = tagTable.tags();
    writes = 0;
    lookups = 0;
    if (!policy.keepsIndex()) {
      firstTagOfIndex = firstTagOfEpoch;
      indexEntries = 0;
    }
    if (policy.counterBytes() > 0) {
      counters = policy.countIn(TableBytes.allocate(policy.counterBytes()), random);
    }
    if (dummyPercent > 0) {
      dummyTags = new DummyTags<>(dummyPercent, shards, random);
    }
  }

  /** Takes distinct chunks, and returns the tags that the host is asked for, in its order. */
  int[] write(IntList batch) {
    if (policy.isOver(new PrivacyPolicy.Age(writes, lookups, indexEntries, 0))
        || (counters != null && !counters.haveRoomFor(batch.size()))) {
      startEpoch();
    }
    var tags = new IntArrayList(batch.size());
    var newTags = new IntArrayList();
    for (int at = 0; at < batch.size(); at++) {
      int chunk = batch.getInt(at);
      if (hot == null || !hot.find(chunks.fingerprint(chunk), true).exists()) {
        tags.add(tagFor(chunk, newTags));
      }
    }
    writes += batch.size();
    lookups += tags.size();
    int[] real = sorted(tags);
    if (hot != null) {
      for (int tag : real) {
        hot.offer(chunks.fingerprint(tagTable.chunkOf(tag)), SOMEWHERE);
      }
    }
    if (dummyTags == null) {
      return real;
    }
    tags.addAll(dummyTags.drawFor(tags, batch.size()));
    IntSet isNew = new IntOpenHashSet(newTags);
    for (int tag : real) {
      dummyTags.sample(tag, isNew.contains(tag));
    }
    return sorted(tags);
  }

  private int tagFor(int chunk, IntList newTags) {
    int copy = counters == null ? 0 : counters.copyFor(chunks.fingerprint(chunk));
    int tag = tagTable.tagOf(chunk, copy);
    if (tag >= firstTagOfIndex) {
      return tag >= firstTagOfEpoch ? tag : tagTable.tagAgain(chunk, copy);
    }
    indexEntries++;
    int stored = tagTable.store(chunk, copy);
    newTags.add(stored);
    return stored;
  }

  /** Real tags are pseudo-random, so their order has nothing to do with their numbers here. */
  private int[] sorted(IntList tags) {
    long[] keyed = new long[tags.size()];
    for (int at = 0; at < keyed.length; at++) {
      int tag = tags.getInt(at);
      keyed[at] = HashCommon.murmurHash3(orderKey + tag) << Integer.SIZE | tag;
    }
    Arrays.sort(keyed);
    int[] sorted = new int[keyed.length];
    Arrays.setAll(sorted, at -> (int) keyed[at]);
    return sorted;
  }
}

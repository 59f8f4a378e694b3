package dev.hapax.enclave.privacy;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Prf;
import dev.hapax.enclave.segment.Address;
import dev.hapax.enclave.segment.IndexedAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Predicate;

/**
 * The addresses of the k most frequent chunks: a chained hash table under a min-heap of counts. It
 * is all primitive arrays, so its size is fixed and the garbage collector has nothing to trace.
 */
final class TopKIndex {
  private static final int RECORD_BYTES = Prf.BYTES + IndexedAddress.BYTES;
  static final int BYTES_PER_ENTRY = RECORD_BYTES + 5 * Integer.BYTES;
  private static final int END = -1;

  /** Holds each entry's fingerprint, address and sender. */
  private final byte[] records;

  private final int[] counts;
  private final int[] heap;
  private final int[] heapPositions;
  private final int[] buckets;
  private final int[] nextInBucket;
  private int size;

  TopKIndex(int capacity) {
    records = new byte[capacity * RECORD_BYTES];
    counts = new int[capacity];
    heap = new int[capacity];
    heapPositions = new int[capacity];
    buckets = new int[capacity];
    nextInBucket = new int[capacity];
    Arrays.fill(buckets, END);
  }

  /** Returns the chunk's value or {@link IndexedAddress#NONE}, and raises a known chunk's count. */
  IndexedAddress find(ByteString fingerprint, int count) {
    int entry = entryOf(fingerprint.toByteArray());
    if (entry == END) {
      return IndexedAddress.NONE;
    }
    counts[entry] = Math.max(counts[entry], count);
    siftDown(heapPositions[entry]);
    return IndexedAddress.read(valueOf(entry));
  }

  void forget(ByteString fingerprint) {
    int entry = entryOf(fingerprint.toByteArray());
    if (entry != END) {
      forget(entry);
    }
  }

  void forgetIf(Predicate<Address> isGone) {
    for (int entry = 0; entry < size; entry++) {
      IndexedAddress value = IndexedAddress.read(valueOf(entry));
      if (value.exists() && value.isStale(isGone)) {
        forget(entry);
      }
    }
  }

  /** Keeps the chunk if there is room, or if it is more frequent than the least frequent one. */
  void offer(ByteString fingerprint, int count, IndexedAddress value) {
    int entry = entryOf(fingerprint.toByteArray());
    if (entry != END) {
      // The entry may have lost its value to forget().
      value.write(valueOf(entry));
      return;
    }
    if (size < heap.length) {
      entry = size++;
      place(entry, entry);
    } else if (count > counts[heap[0]]) {
      entry = heap[0];
      unlink(entry);
    } else {
      return;
    }
    ByteBuffer record = ByteBuffer.wrap(records, entry * RECORD_BYTES, RECORD_BYTES);
    fingerprint.copyTo(record);
    value.write(record);
    counts[entry] = count;
    int bucket = bucketOf(records, entry * RECORD_BYTES);
    nextInBucket[entry] = buckets[bucket];
    buckets[bucket] = entry;
    siftUp(heapPositions[entry]);
    siftDown(heapPositions[entry]);
  }

  /** Halving every count keeps the heap in order. */
  void halve() {
    for (int entry = 0; entry < size; entry++) {
      counts[entry] >>= 1;
    }
  }

  /** The entry stays without an address, and is the first to be evicted. */
  private void forget(int entry) {
    IndexedAddress.NONE.write(valueOf(entry));
    counts[entry] = 0;
    siftUp(heapPositions[entry]);
  }

  private ByteBuffer valueOf(int entry) {
    return ByteBuffer.wrap(records, entry * RECORD_BYTES + Prf.BYTES, IndexedAddress.BYTES);
  }

  private int entryOf(byte[] fingerprint) {
    int entry = buckets[bucketOf(fingerprint, 0)];
    while (entry != END) {
      int at = entry * RECORD_BYTES;
      if (Arrays.equals(records, at, at + Prf.BYTES, fingerprint, 0, Prf.BYTES)) {
        break;
      }
      entry = nextInBucket[entry];
    }
    return entry;
  }

  /** Uses the fingerprint's last bytes, which neither the shard nor the sketch uses. */
  private int bucketOf(byte[] bytes, int fingerprintAt) {
    int hash = ByteBuffer.wrap(bytes).getInt(fingerprintAt + Prf.BYTES - Integer.BYTES);
    return Math.floorMod(hash, buckets.length);
  }

  private void unlink(int entry) {
    int bucket = bucketOf(records, entry * RECORD_BYTES);
    if (buckets[bucket] == entry) {
      buckets[bucket] = nextInBucket[entry];
      return;
    }
    int before = buckets[bucket];
    while (nextInBucket[before] != entry) {
      before = nextInBucket[before];
    }
    nextInBucket[before] = nextInBucket[entry];
  }

  private void siftUp(int position) {
    int entry = heap[position];
    while (position > 0 && counts[heap[(position - 1) / 2]] > counts[entry]) {
      place(heap[(position - 1) / 2], position);
      position = (position - 1) / 2;
    }
    place(entry, position);
  }

  private void siftDown(int position) {
    int entry = heap[position];
    for (int child = 2 * position + 1; child < size; child = 2 * position + 1) {
      if (child + 1 < size && counts[heap[child + 1]] < counts[heap[child]]) {
        child++;
      }
      if (counts[heap[child]] >= counts[entry]) {
        break;
      }
      place(heap[child], position);
      position = child;
    }
    place(entry, position);
  }

  private void place(int entry, int position) {
    heap[position] = entry;
    heapPositions[entry] = position;
  }
}

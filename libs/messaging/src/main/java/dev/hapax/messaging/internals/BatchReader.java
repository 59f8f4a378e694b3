package dev.hapax.messaging.internals;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ByteBufferGetStatus;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.Status;

/**
 * Reads short values many at a time, so that RocksDB checks its Bloom filters for them together. A
 * single get throws a C++ exception for each miss. The simpler multiGetAsList reports a damaged
 * block as a miss. This class is not thread-safe.
 */
final class BatchReader {
  static final int MAX_KEY_BYTES = 64;
  private static final int MAX_VALUE_BYTES = 128;
  private static final int BATCH = 128;

  /** Reads a value that does not fit the buffers. */
  interface SingleRead {
    byte @Nullable [] get(byte[] key);
  }

  private final List<ByteBuffer> keyBuffers = slices(MAX_KEY_BYTES);
  private final List<ByteBuffer> valueBuffers = slices(MAX_VALUE_BYTES);

  /** Returns null for each key that is missing. */
  List<byte @Nullable []> read(RocksDB database, List<byte[]> keys, SingleRead single)
      throws RocksDBException {
    List<byte @Nullable []> values = new ArrayList<>(keys.size());
    for (int from = 0; from < keys.size(); from += BATCH) {
      List<byte[]> batch = keys.subList(from, Math.min(keys.size(), from + BATCH));
      for (int i = 0; i < batch.size(); i++) {
        keyBuffers.get(i).clear().put(batch.get(i)).flip();
        valueBuffers.get(i).clear();
      }
      List<ByteBufferGetStatus> results =
          database.multiGetByteBuffers(
              keyBuffers.subList(0, batch.size()), valueBuffers.subList(0, batch.size()));
      for (int i = 0; i < batch.size(); i++) {
        ByteBufferGetStatus result = results.get(i);
        if (result.status.getCode() == Status.Code.NotFound) {
          values.add(null);
        } else if (result.status.getCode() != Status.Code.Ok) {
          throw new RocksDBException(result.status);
        } else if (result.requiredSize > MAX_VALUE_BYTES) {
          values.add(single.get(batch.get(i)));
        } else {
          byte[] value = new byte[result.requiredSize];
          result.value.get(0, value);
          values.add(value);
        }
      }
    }
    return values;
  }

  private static List<ByteBuffer> slices(int bytes) {
    ByteBuffer all = ByteBuffer.allocateDirect(BATCH * bytes);
    return IntStream.range(0, BATCH).mapToObj(i -> all.slice(i * bytes, bytes)).toList();
  }
}

package dev.hapax.bench.index;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ConfigOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.OptionsUtil;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/**
 * Adds index entries to a stopped shard's RocksDB, with the options that the server gave it. Tags
 * and values are noise to the host, so these are noise in the shape of an entry that is there.
 * Kafka's changelog does not get them, and a collection would remove them as damaged.
 */
public final class IndexFill {
  private static final byte INDEX_TABLE = 'i';
  private static final int TAG_BYTES = 16;
  private static final int BATCH = 1000;

  private IndexFill() {}

  /** Returns how many index entries it then has, by counting them. */
  public static long add(Path store, long seed, long entries) throws IOException {
    RocksDB.loadLibrary();
    List<ColumnFamilyDescriptor> families = new ArrayList<>();
    List<ColumnFamilyHandle> handles = new ArrayList<>();
    try (var options = new DBOptions();
        var reading = new ConfigOptions()) {
      OptionsUtil.loadLatestOptions(reading, store.toString(), options, families);
      try (RocksDB database = RocksDB.open(options, store.toString(), families, handles);
          var flush = new FlushOptions().setWaitForFlush(true)) {
        try {
          write(database, new SplittableRandom(seed), entries);
          database.flush(flush, handles);
          return count(database);
        } finally {
          handles.forEach(ColumnFamilyHandle::close);
        }
      }
    } catch (RocksDBException e) {
      throw new IOException("could not fill " + store + ": " + e.getMessage(), e);
    }
  }

  private static void write(RocksDB database, SplittableRandom random, long entries)
      throws RocksDBException {
    byte[] key;
    byte[] value;
    try (RocksIterator sample = database.newIterator()) {
      sample.seek(new byte[] {INDEX_TABLE});
      if (!isAtEntry(sample)) {
        throw new IllegalArgumentException("the shard has no index entry to take the shape of");
      }
      key = sample.key();
      value = sample.value();
    }
    byte[] tag = new byte[TAG_BYTES];
    try (var unlogged = new WriteOptions().setDisableWAL(true)) {
      for (long left = entries; left > 0; left -= BATCH) {
        try (var batch = new WriteBatch()) {
          for (int i = 0; i < Math.min(left, BATCH); i++) {
            random.nextBytes(tag);
            random.nextBytes(value);
            System.arraycopy(tag, 0, key, key.length - TAG_BYTES, TAG_BYTES);
            batch.put(key, value);
          }
          database.write(unlogged, batch);
        }
      }
    }
  }

  private static long count(RocksDB database) throws RocksDBException {
    long count = 0;
    try (RocksIterator entries = database.newIterator()) {
      for (entries.seek(new byte[] {INDEX_TABLE}); isAtEntry(entries); entries.next()) {
        count++;
      }
      entries.status();
    }
    return count;
  }

  private static boolean isAtEntry(RocksIterator cursor) {
    return cursor.isValid() && cursor.key()[0] == INDEX_TABLE;
  }
}

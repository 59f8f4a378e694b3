package dev.hapax.messaging.streams;

import java.util.Map;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Cache;
import org.rocksdb.IndexType;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.WriteBufferManager;

/** Gives all of a process's stores one memory budget, whatever their number and size. */
public final class RocksDbTuning implements RocksDBConfigSetter {
  private static final long CACHE_BYTES = 192L << 20;
  private static final long WRITE_BUFFER_BYTES = 96L << 20;
  private static final Cache CACHE = new LRUCache(CACHE_BYTES, -1, false, 0.5);
  private static final WriteBufferManager WRITE_BUFFERS =
      new WriteBufferManager(WRITE_BUFFER_BYTES, CACHE);

  @Override
  public void setConfig(String storeName, Options options, Map<String, Object> configs) {
    var tables = (BlockBasedTableConfig) options.tableFormatConfig();
    tables.setBlockCache(CACHE);
    tables.setCacheIndexAndFilterBlocks(true);
    tables.setCacheIndexAndFilterBlocksWithHighPriority(true);
    // Filters are partitioned, so that one larger than the cache is not read whole for a look-up.
    tables.setIndexType(IndexType.kTwoLevelIndexSearch);
    tables.setPartitionFilters(true);
    tables.setPinTopLevelIndexAndFilter(true);
    options.setTableFormatConfig(tables);
    options.setWriteBufferManager(WRITE_BUFFERS);
    // Small buffers bound what a restart replays from the changelog.
    options.setWriteBufferSize(8L << 20);
    options.setArenaBlockSize(64L << 10);
    // A miss would otherwise search each write buffer.
    options.setMemtablePrefixBloomSizeRatio(0.02);
    options.setMemtableWholeKeyFiltering(true);
    // Most index look-ups miss, so the last level needs its Bloom filter too.
    options.setOptimizeFiltersForHits(false);
    options.setKeepLogFileNum(2);
  }

  @Override
  public void close(String storeName, Options options) {
    // The cache is shared, and lives as long as the process.
  }
}

package dev.hapax.bench.index;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

class IndexFillTest {
  @TempDir Path store;

  @Test
  void addsDistinctEntriesInTheShapeOfARealOne() throws Exception {
    put("izone" + "0123456789abcdef", "location");

    assertThat(IndexFill.add(store, 1, 2500)).isEqualTo(2501);
    assertThat(IndexFill.add(store, 2, 10)).isEqualTo(2511);

    try (RocksDB database = RocksDB.open(store.toString());
        RocksIterator entries = database.newIterator()) {
      for (entries.seekToFirst(); entries.key()[0] == 'i'; entries.next()) {
        assertThat(entries.key()).hasSize(21).startsWith("izone".getBytes(US_ASCII));
        assertThat(entries.value()).hasSize(40);
      }
      assertThat(entries.key()).asString(US_ASCII).isEqualTo("location");
    }
  }

  @Test
  void refusesAShardWithoutAnIndex() throws RocksDBException {
    put("location");

    assertThatIllegalArgumentException().isThrownBy(() -> IndexFill.add(store, 1, 1));
  }

  private void put(String... keys) throws RocksDBException {
    try (RocksDB database = RocksDB.open(store.toString())) {
      for (String key : keys) {
        database.put(key.getBytes(US_ASCII), new byte[40]);
      }
    }
  }
}

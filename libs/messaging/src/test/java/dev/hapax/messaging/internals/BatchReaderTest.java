package dev.hapax.messaging.internals;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hapax.protocol.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.CompressionType;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

class BatchReaderTest {
  private static final List<byte[]> KEYS =
      IntStream.range(0, 1000).mapToObj(it -> Bytes.ofInt(it).toByteArray()).toList();

  @TempDir Path folder;

  @Test
  void itGivesWhatSingleReadsGiveWhateverTheLength() throws RocksDBException {
    try (RocksDB database = filled()) {
      List<byte[]> values = new BatchReader().read(database, KEYS, key -> get(database, key));
      assertThat(values).containsNull().hasSameSizeAs(KEYS);
      for (int i = 0; i < KEYS.size(); i++) {
        assertThat(values.get(i)).as("key %d", i).isEqualTo(get(database, KEYS.get(i)));
      }
    }
  }

  @Test
  void aDamagedBlockIsAnErrorAndNoMiss() throws RocksDBException, IOException {
    try (RocksDB database = filled()) {
      database.compactRange();
    }
    try (Stream<Path> files = Files.list(folder)) {
      Path table = files.filter(it -> it.toString().endsWith(".sst")).findFirst().orElseThrow();
      byte[] bytes = Files.readAllBytes(table);
      bytes[bytes.length / 2] ^= 1;
      Files.write(table, bytes);
    }
    try (RocksDB database = RocksDB.open(folder.toString())) {
      assertThatThrownBy(() -> new BatchReader().read(database, KEYS, _ -> new byte[0]))
          .hasMessageContaining("checksum");
    }
  }

  private RocksDB filled() throws RocksDBException {
    RocksDB.loadLibrary();
    try (var options = new Options()) {
      options.setCreateIfMissing(true).setCompressionType(CompressionType.NO_COMPRESSION);
      RocksDB database = RocksDB.open(options, folder.toString());
      for (int i = 0; i < KEYS.size(); i += 3) {
        database.put(KEYS.get(i), Bytes.random(i % 200).toByteArray());
      }
      return database;
    }
  }

  private static byte[] get(RocksDB database, byte[] key) {
    try {
      return database.get(key);
    } catch (RocksDBException e) {
      throw new AssertionError(e);
    }
  }
}

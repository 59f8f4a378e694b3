package dev.hapax.enclave.shard;

import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Assigns a copy to each write of one batch, and lists the writes for the counters' log. */
final class BatchCounter {
  private final long countedIn;
  private final @Nullable ZoneTables tables;
  private final List<ByteString> writes = new ArrayList<>();

  /** Without tables, every chunk has only copy 0. */
  BatchCounter(long countedIn, @Nullable ZoneTables tables) {
    this.countedIn = countedIn;
    this.tables = tables;
  }

  long countedIn() {
    return countedIn;
  }

  List<ByteString> writes() {
    return writes;
  }

  Copy count(ByteString fingerprint) {
    writes.add(fingerprint);
    return new Copy(fingerprint, tables == null ? 0 : tables.copyFor(fingerprint));
  }

  /** Returns the copies of a lost chunk that a later upload is likely to have stored or found. */
  List<Copy> donorsFor(Copy lost) {
    int newest = tables == null ? 0 : tables.newestCopy(lost.fingerprint());
    return IntStream.of(lost.number(), newest, Math.max(0, newest - 1), 0, countedIn == 0 ? 0 : 1)
        .distinct()
        .mapToObj(number -> new Copy(lost.fingerprint(), number))
        .toList();
  }
}

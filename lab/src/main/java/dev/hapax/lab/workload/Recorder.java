package dev.hapax.lab.workload;

import dev.hapax.crypto.Prf;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.nio.ByteBuffer;

/** Numbers chunks as they are read, one version after another. */
final class Recorder {
  private final Chunks chunks = new Chunks();
  private final IntArrayList version = new IntArrayList();
  private final Prf fingerprinter;
  private final int limit;
  private int recorded;

  Recorder(Prf fingerprinter, int limit) {
    this.fingerprinter = fingerprinter;
    this.limit = limit;
  }

  void addContent(byte[] buffer, int offset, int length) {
    add(buffer, offset, length, length);
  }

  /** A trace's hashes are short enough to collide. The size tells most such chunks apart. */
  void addTraced(byte[] hash, int size) {
    byte[] both = ByteBuffer.allocate(hash.length + Integer.BYTES).put(hash).putInt(size).array();
    add(both, 0, both.length, size);
  }

  int[] endVersion() {
    int[] ended = version.toIntArray();
    version.clear();
    return ended;
  }

  Chunks chunks() {
    return chunks;
  }

  private void add(byte[] identity, int offset, int length, int size) {
    if (++recorded > limit) {
      throw new Refusal(
          Reason.TOO_LARGE,
          "the inputs have more than " + limit + " chunks, which is the lab's limit; use a sample");
    }
    long hash = fingerprinter.of(identity, offset, length).asReadOnlyByteBuffer().getLong();
    version.add(chunks.add(hash, size));
  }
}

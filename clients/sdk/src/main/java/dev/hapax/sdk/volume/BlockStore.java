package dev.hapax.sdk.volume;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.volume.Run;
import java.util.List;

/** A volume's committed state. Each method makes one attempt, and is thread-safe. */
public interface BlockStore {
  long size();

  boolean isReadOnly();

  /** Returns a prefix of the runs' blocks, at least one, as of the last write or later. */
  ByteString read(List<Run> runs);

  /** Returns which blocks are zeros, for a prefix of the run. */
  List<Run> map(Run run);

  /**
   * Writes durably and atomically. The call may be repeated.
   *
   * @param awaitTurn returns once the earlier writes are committed
   */
  void write(List<Run> runs, List<byte[]> blocks, Runnable awaitTurn);
}

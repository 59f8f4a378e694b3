package dev.hapax.sdk.volume;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.volume.Run;
import java.util.List;

/** A volume's committed state. Each method makes one attempt, and may be called side by side. */
public interface BlockStore {
  long size();

  boolean isReadOnly();

  /** Returns the bytes of the first blocks, and of at least one, as of the last write or later. */
  ByteString read(List<Run> runs);

  /** Likewise, for which blocks are zeros. */
  List<Run> map(Run run);

  /**
   * Durably, and whole or not at all. It may be repeated.
   *
   * @param awaitTurn returns once the writes before it are committed
   */
  void write(List<Run> runs, List<byte[]> blocks, Runnable awaitTurn);
}

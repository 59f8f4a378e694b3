package dev.hapax.messaging.state;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.messaging.Position;
import org.jspecify.annotations.Nullable;

/**
 * One partition's keys and values, in unsigned byte order. The key of one zero byte is reserved.
 */
public interface StateView {
  ByteString POSITION_KEY = ByteString.copyFrom(new byte[1]);

  @Nullable ByteString get(ByteString key);

  /**
   * Visits the keys from the first bound up to but not including the second, until told to stop.
   */
  void scan(ByteString from, ByteString to, Visitor visitor);

  /** Returns the offset of the next command. */
  default long position() {
    ByteString stored = get(POSITION_KEY);
    return stored == null ? 0 : Format.POSITION.decode(stored, Position.parser()).getOffset();
  }

  /** Returns whether to go on. It must not change the state. */
  interface Visitor {
    boolean visit(ByteString key, ByteString value);
  }
}

package dev.hapax.catalog;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import java.util.List;
import java.util.function.Supplier;

/**
 * Remembers replies, so that a repeated command is answered again but applied once. A command names
 * a position that its sender saw. Past a window from there it is refused, and so can be forgotten.
 */
final class AppliedCommands {
  static final long WINDOW = 100_000;
  private static final int DROPS_PER_ROUND = 20_000;
  private static final ByteString PREFIX = ByteString.copyFromUtf8("a");

  private final State state;
  private long droppedBelow;
  private boolean isBehind;

  AppliedCommands(State state) {
    this.state = state;
  }

  byte[] once(long basis, ByteString requestId, Supplier<byte[]> command) {
    long position = state.position();
    if (basis < 0 || basis > position || basis < position - WINDOW) {
      throw Refusal.unavailable("the command was too long on its way to the catalog");
    }
    ByteString key = firstKeyOf(basis).concat(requestId);
    ByteString earlier = state.get(key);
    if (earlier != null) {
      return earlier.toByteArray();
    }
    byte[] reply = command.get();
    state.put(key, Bytes.wrap(reply));
    return reply;
  }

  void forgetOld() {
    long limit = state.position() - WINDOW;
    if (limit > droppedBelow) {
      List<ByteString> dropped =
          state.deleteRange(firstKeyOf(droppedBelow), firstKeyOf(limit), DROPS_PER_ROUND);
      isBehind = dropped.size() == DROPS_PER_ROUND;
      droppedBelow =
          isBehind
              ? dropped.getLast().substring(PREFIX.size()).asReadOnlyByteBuffer().getLong()
              : limit;
    }
  }

  boolean isBehind() {
    return isBehind;
  }

  private static ByteString firstKeyOf(long basis) {
    return PREFIX.concat(Bytes.of(basis));
  }
}

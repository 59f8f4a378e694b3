package dev.hapax.simulation.world;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.messaging.state.StateMachine;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Bytes;

/** Counts in its state how often it has applied each command, and replies with that count. */
record CountingMachine(State state, Runnable duringApply) implements StateMachine {
  @Override
  public void apply(ByteString requestId, byte[] command, Replies replies) {
    ByteString key = Bytes.wrap(command);
    byte[] count = {(byte) (countOf(state, key) + 1)};
    state.put(key, Bytes.wrap(count));
    duringApply.run();
    replies.send(requestId, count);
  }

  @Override
  public void maintain() {}

  static int countOf(StateView state, ByteString command) {
    ByteString count = state.get(command);
    return count == null ? 0 : count.byteAt(0);
  }
}

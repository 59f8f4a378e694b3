package dev.hapax.messaging.state;

import com.google.protobuf.ByteString;

/** Answers a partition's queries. */
public interface QueryHandler {
  byte[] answer(int partition, StateView state, ByteString query);

  /**
   * Returns whether the query must not see the open transaction, which a {@linkplain
   * StateMachine#replay replay} may carry out differently.
   */
  default boolean needsCommittedState(ByteString query) {
    return false;
  }
}

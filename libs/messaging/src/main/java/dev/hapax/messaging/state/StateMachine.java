package dev.hapax.messaging.state;

import com.google.protobuf.ByteString;

/**
 * The logic of one partition. It knows no Kafka. It is made when its task starts and closed when
 * that ends, also after an aborted transaction, so it may keep in memory what its state implies.
 */
public interface StateMachine extends AutoCloseable {
  /**
   * A refusal that this throws is sent as the reply, and the changes made before it stand. Any
   * other exception aborts the transaction.
   */
  void apply(ByteString requestId, byte[] command, Replies replies);

  /**
   * Returns whether the command may be answered before its changes commit. Then {@link #replay} has
   * to keep every promise in the reply, also after a restart and in a later release. It starts from
   * the same committed state, and gets the same commands of this kind.
   */
  default boolean mayAnswerEarly(byte[] command) {
    return false;
  }

  /** Applies a command that another owner may have answered early. */
  default void replay(ByteString requestId, byte[] command, Replies replies) {
    apply(requestId, command, replies);
  }

  /** Does a bounded amount of work: every two seconds, and twice a second while it is behind. */
  void maintain();

  /** Returns whether {@link #maintain} has work waiting. It is asked after every command. */
  default boolean isBehind() {
    return false;
  }

  @Override
  default void close() {}

  interface Replies {
    void send(ByteString requestId, byte[] reply);
  }

  interface Factory {
    StateMachine start(int partition, State state);
  }
}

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

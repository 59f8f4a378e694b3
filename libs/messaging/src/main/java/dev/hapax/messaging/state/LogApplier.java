package dev.hapax.messaging.state;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.messaging.OwnerMarker;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies a partition's log to its machine, and decides which commands are answered before their
 * transaction commits.
 *
 * <p>A command is durable once it is in the log, so a successor will apply it too. An early reply
 * is safe if that successor keeps its promises. Two rules see to that:
 *
 * <ul>
 *   <li>Nothing is answered early while the open transaction has a change that a successor might
 *       make differently: another kind of command, or maintenance.
 *   <li>Each owner appends a marker to the log. It answers early only once it has committed past
 *       that marker, and only until it meets another's. It {@linkplain StateMachine#replay replays}
 *       all other commands, since another owner may have answered them.
 * </ul>
 *
 * <p>One thread calls this class, unless a method says otherwise.
 */
public final class LogApplier {
  /** The partition's log and its open transaction. */
  public interface Log {
    /** Appends a record with this key and no value. It does not wait, and may fail silently. */
    void appendMarker(ByteString marker);

    /** Sends a reply when the transaction commits. */
    void replyOnCommit(ByteString requestId, byte[] reply);

    /** Sends a reply at once, and returns false if its sender does not listen to this node. */
    boolean replyEarly(ByteString requestId, byte[] reply);

    /** Stores the offset of the next record. */
    void setPosition(long offset);

    /** Lets queries see all writes so far. A commit does that too. */
    void showWrites();

    boolean hasHiddenWrites();

    void commitSoon();
  }

  private static final Logger LOG = LoggerFactory.getLogger(LogApplier.class);

  private record Reply(ByteString requestId, byte[] bytes) {}

  private final StateMachine machine;
  private final Log log;
  private final ByteString marker =
      Bytes.wrap(
          Format.OWNER_MARKER.encode(OwnerMarker.newBuilder().setId(Bytes.randomId()).build()));

  private boolean hasLatestMarker;
  private boolean isOvertaken;

  private boolean awaitsCommit = true;
  private volatile long answeredUpTo = -1;

  public LogApplier(StateMachine machine, Log log) {
    this.machine = machine;
    this.log = log;
    log.appendMarker(marker);
  }

  /** A record without a value is a marker, or a read's barrier if its key is empty too. */
  public void apply(long offset, ByteString key, byte @Nullable [] value) {
    List<Reply> replies = List.of();
    if (value != null) {
      awaitsCommit |= !hasLatestMarker || !machine.mayAnswerEarly(value);
      replies = run(offset, key, value);
    } else if (!key.isEmpty()) {
      passMarker(key);
    }
    log.setPosition(offset + 1);
    if (awaitsCommit && (hasLatestMarker || answeredUpTo >= 0)) {
      answeredUpTo = offset + 1;
    }
    replies.forEach(it -> log.replyOnCommit(it.requestId(), it.bytes()));
    if (awaitsCommit || !showAndReply(replies)) {
      log.commitSoon();
    }
  }

  /**
   * Maintenance waits for the marker, because a predecessor did none among the earlier commands.
   */
  public void maintain() {
    if (!hasLatestMarker) {
      log.appendMarker(marker);
      return;
    }
    machine.maintain();
    if (log.hasHiddenWrites()) {
      awaitsCommit = true;
      log.commitSoon();
    }
  }

  /** The log calls this after each commit. */
  public void committed() {
    awaitsCommit = false;
    if (isOvertaken) {
      // Only the true owner can commit, so the other marker was a former owner's, long on its way.
      isOvertaken = false;
      log.appendMarker(marker);
    }
  }

  /** Has everything that is in the log by now committed without delay. Any thread may call this. */
  public void requestCommit() {
    log.appendMarker(marker);
  }

  /**
   * Returns a position that covers every reply that queries may not see yet, if no other node can
   * own the partition. It is empty until the earlier owners' commands are applied. Any thread may
   * call this.
   */
  public OptionalLong answeredUpTo() {
    long position = answeredUpTo;
    return position < 0 ? OptionalLong.empty() : OptionalLong.of(position);
  }

  private void passMarker(ByteString found) {
    boolean isOwn = found.equals(marker);
    isOvertaken = !isOwn && (hasLatestMarker || isOvertaken);

    hasLatestMarker = isOwn;
    awaitsCommit = true;
  }

  private List<Reply> run(long offset, ByteString requestId, byte[] command) {
    List<Reply> replies = new ArrayList<>();
    StateMachine.Replies to = (id, reply) -> replies.add(new Reply(id, reply));
    try {
      if (hasLatestMarker) {
        machine.apply(requestId, command, to);
      } else {
        machine.replay(requestId, command, to);
      }
    } catch (Refusal refusal) {
      if (refusal.reason() == Reason.DAMAGED || refusal.reason() == Reason.UNKNOWN_VERSION) {
        LOG.error("Refused command {}: {}", offset, refusal.getMessage());
      }
      to.send(requestId, refusal.encode());
    }
    return replies;
  }

  /** Returns whether every sender has been reached. */
  private boolean showAndReply(List<Reply> replies) {
    log.showWrites();
    boolean reached = true;
    for (Reply reply : replies) {
      reached &= log.replyEarly(reply.requestId(), reply.bytes());
    }
    return reached;
  }
}

package dev.hapax.messaging.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LogApplierTest {
  private static final ByteString FOREIGN_MARKER = Bytes.randomId();

  private final List<String> events = new ArrayList<>();
  private final List<ByteString> markers = new ArrayList<>();
  private boolean senderListens = true;
  private boolean maintenanceWrites;
  private boolean hasHiddenWrites;
  private long offset;

  private final LogApplier applier = new LogApplier(new Machine(), new Log());

  @Test
  void commandsBeforeTheOwnersMarkerAreReplayedAndWaitForACommit() {
    assertThat(command("early")).containsExactly("replay", "on commit", "commit soon");
    applier.committed();
    assertThat(command("early")).containsExactly("replay", "on commit", "commit soon");
    assertThat(applier.answeredUpTo()).isEmpty();
  }

  @Test
  void anOwnerAnswersEarlyOnlyOnceItHasCommittedItsMarker() {
    marker(markers.getFirst());
    assertThat(command("early")).containsExactly("apply", "on commit", "commit soon");
    applier.committed();
    assertThat(command("early")).containsExactly("apply", "on commit", "show", "at once");
  }

  @Test
  void anotherKindOfCommandHoldsBackTheRepliesBehindItUntilTheCommit() {
    takeOver();
    assertThat(command("late")).containsExactly("apply", "on commit", "commit soon");
    assertThat(command("early")).containsExactly("apply", "on commit", "commit soon");
    assertThat(applier.answeredUpTo()).hasValue(offset);
    applier.committed();
    assertThat(command("early")).contains("at once");
  }

  @Test
  void maintenanceHoldsBackRepliesOnlyIfItHasWritten() {
    takeOver();
    applier.maintain();
    assertThat(command("early")).contains("at once");
    maintenanceWrites = true;
    applier.maintain();
    assertThat(command("early")).doesNotContain("at once", "show");
  }

  @Test
  void beforeItsMarkerAnOwnerSendsThatAgainInPlaceOfMaintenance() {
    applier.maintain();
    assertThat(events).isEmpty();
    assertThat(markers).containsExactly(markers.getFirst(), markers.getFirst());
  }

  @Test
  void anothersMarkerEndsEarlyRepliesUntilTheOwnerHasClaimedTheLogAgain() {
    takeOver();
    marker(FOREIGN_MARKER);
    assertThat(markers).hasSize(1);
    applier.committed();
    assertThat(markers).hasSize(2);
    assertThat(command("early")).containsExactly("replay", "on commit", "commit soon");
    takeOver();
    assertThat(command("early")).contains("apply", "at once");
  }

  @Test
  void aSenderThatDoesNotListenGetsAPromptCommit() {
    takeOver();
    senderListens = false;
    assertThat(command("early")).endsWith("commit soon");
  }

  private void takeOver() {
    marker(markers.getFirst());
    applier.committed();
  }

  private void marker(ByteString marker) {
    applier.apply(offset++, marker, null);
  }

  private List<String> command(String kind) {
    events.clear();
    applier.apply(offset++, Bytes.randomId(), kind.getBytes(UTF_8));
    return events;
  }

  private final class Machine implements StateMachine {
    @Override
    public void apply(ByteString requestId, byte[] command, Replies replies) {
      events.add("apply");
      replies.send(requestId, command);
    }

    @Override
    public void replay(ByteString requestId, byte[] command, Replies replies) {
      events.add("replay");
      replies.send(requestId, command);
    }

    @Override
    public boolean mayAnswerEarly(byte[] command) {
      return new String(command, UTF_8).equals("early");
    }

    @Override
    public void maintain() {
      events.add("maintain");
      hasHiddenWrites = maintenanceWrites;
    }
  }

  private final class Log implements LogApplier.Log {
    @Override
    public void appendMarker(ByteString marker) {
      markers.add(marker);
    }

    @Override
    public void replyOnCommit(ByteString requestId, byte[] reply) {
      events.add("on commit");
    }

    @Override
    public boolean replyEarly(ByteString requestId, byte[] reply) {
      events.add("at once");
      return senderListens;
    }

    @Override
    public void setPosition(long next) {}

    @Override
    public void showWrites() {
      events.add("show");
    }

    @Override
    public boolean hasHiddenWrites() {
      return hasHiddenWrites;
    }

    @Override
    public void commitSoon() {
      events.add("commit soon");
    }
  }
}

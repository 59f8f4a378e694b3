package dev.hapax.simulation.world;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.StateMachine;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SimulatedLogTest {
  private static final byte[] COMMAND = {1};

  private final Scheduler scheduler = new Scheduler(1);
  private Runnable duringApply = () -> {};
  private final SimulatedLog log =
      new SimulatedLog(
          scheduler,
          "counter",
          1,
          (_, state) -> new CountingMachine(state, () -> duringApply.run()));

  @AfterEach
  void endThreads() {
    scheduler.close();
  }

  @Test
  void aRefusalIsTheReplyAndEarlierChangesStand() {
    duringApply =
        () -> {
          throw Refusal.invalid("no");
        };
    assertThat(call(COMMAND)).isEqualTo(Refusal.invalid("no").encode());
    assertThat(count(true)).isEqualTo(1);
  }

  @Test
  void anyOtherExceptionAbortsAndTheCommandIsReplayed() {
    duringApply =
        () -> {
          duringApply = () -> {};
          throw new IllegalStateException("once");
        };
    assertThat(call(COMMAND)).containsExactly(1);
    assertThat(log.machineFailures()).hasSize(1);
  }

  @Test
  void aCommandThatAlwaysThrowsFailsTheRun() {
    duringApply =
        () -> {
          throw new IllegalStateException("always");
        };
    log.send(0, Bytes.randomId(), COMMAND);
    assertThatThrownBy(scheduler::runUntilIdle).hasRootCauseMessage("always");
  }

  @Test
  void aLostReplyTimesOutThoughTheCommandTookEffect() {
    log.faults().setRate(LogFault.LOST_REPLY, 1);
    assertThatThrownBy(() -> call(COMMAND)).isInstanceOf(Refusal.class);
    assertThat(Duration.ofNanos(scheduler.clock().nanos()))
        .isBetween(Duration.ofSeconds(60), Duration.ofSeconds(61));
    assertThat(count(true)).isEqualTo(1);
  }

  @Test
  void onlyAFreshQueryWaitsForTheEndOfTheLog() {
    duringApply = () -> scheduler.pause(Duration.ofSeconds(5));
    log.send(0, Bytes.randomId(), COMMAND);
    scheduler.pause(Duration.ofSeconds(1));
    assertThat(count(false)).isZero();
    assertThat(count(true)).isEqualTo(1);
  }

  @Test
  void aStaleOwnerAppliesInVainAndAnswersOnlyQueriesThatAreNotFresh() {
    var applied = new AtomicInteger();
    duringApply = applied::incrementAndGet;
    call(COMMAND);
    log.depose(0);
    assertThat(call(COMMAND)).containsExactly(2);

    assertThat(applied).hasValue(3);
    assertThat(IntStream.range(0, 30).map(_ -> count(false))).containsOnly(1, 2);
    assertThat(IntStream.range(0, 30).map(_ -> count(true))).containsOnly(2);
    scheduler.pause(Duration.ofSeconds(11));
    assertThat(IntStream.range(0, 30).map(_ -> count(false))).containsOnly(2);
  }

  @Test
  void aScanThatBlocksSeesLaterCommits() {
    call(Bytes.of(1).toByteArray());
    List<ByteString> seen = new ArrayList<>();
    scheduler.await(
        scheduler.spawn(
            "reader",
            () ->
                log.ask(
                    0,
                    true,
                    state -> {
                      state.scan(
                          Bytes.of(1),
                          Bytes.of(3),
                          (key, _) -> {
                            call(Bytes.of(2).toByteArray());
                            return seen.add(key);
                          });
                      return new byte[0];
                    })));
    assertThat(seen).containsExactly(Bytes.of(1), Bytes.of(2));
  }

  @Test
  void aWipeLosesAllAndStartsMachinesOfTheNewFactory() {
    call(COMMAND);
    var maintained = new AtomicInteger();
    ByteString otherId = Bytes.randomId();
    log.useFactory((_, _) ->
        new StateMachine() {
          @Override
          public void apply(ByteString requestId, byte[] command, Replies replies) {
            replies.send(otherId, new byte[] {42});
          }

          @Override
          public void maintain() {
            maintained.incrementAndGet();
          }
        });
    log.wipe();

    scheduler.pause(Duration.ofMillis(2200));
    assertThat(maintained).hasValue(4);
    assertThat(log.committed(0).position()).as("only the new owner's marker").isOne();
    CompletableFuture<byte[]> reply = log.expect(otherId);
    log.send(0, Bytes.randomId(), COMMAND);
    assertThat(scheduler.await(reply)).containsExactly(42);
  }

  private byte[] call(byte[] command) {
    return scheduler.await(log.send(0, command));
  }

  private int count(boolean fresh) {
    return log.ask(0, fresh, state -> new byte[CountingMachine.countOf(state, Bytes.wrap(COMMAND))])
        .length;
  }
}

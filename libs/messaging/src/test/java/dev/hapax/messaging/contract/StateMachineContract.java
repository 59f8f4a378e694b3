package dev.hapax.messaging.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.messaging.state.StateMachine;
import dev.hapax.messaging.state.StateView;
import dev.hapax.messaging.state.Table;
import dev.hapax.protocol.Refusal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/**
 * What the services expect of the log under their state machines. Kafka and the simulated log both
 * pass it, so the simulation's results hold for Kafka. The tests share a log, and each has its own
 * keys.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class StateMachineContract {
  private static final Duration POLL = Duration.ofMillis(20);
  private static final int MAX_POLLS = 3000;

  /** A command in the log is an index into {@link #commands}. */
  private interface Command {
    void apply(Machine machine, ByteString requestId, StateMachine.Replies replies);
  }

  private static final String EARLY = "+";

  private final List<Command> commands = new CopyOnWriteArrayList<>();
  private Log log;

  protected abstract Log start(StateMachine.Factory machines) throws Exception;

  @BeforeAll
  void startLog() throws Exception {
    log = start(Machine::new);
  }

  @AfterAll
  void stopLog() {
    log.close();
  }

  @Test
  void commandsApplyInTheOrderInWhichTheyWereSent() {
    List<CompletableFuture<byte[]>> replies =
        IntStream.range(0, 100).mapToObj(_ -> send(0, it -> increment(it.state, "order"))).toList();

    assertThat(replies.stream().map(this::textOf))
        .isEqualTo(IntStream.rangeClosed(1, 100).mapToObj(Integer::toString).toList());
  }

  @Test
  void eachPartitionHasItsOwnMachineAndState() {
    call(0, it -> increment(it.state, "apart"));
    call(0, it -> increment(it.state, "apart"));

    assertThat(call(1, it -> it.partition + ": " + increment(it.state, "apart"))).isEqualTo("1: 1");
    assertThat(read(0, true, "apart")).isEqualTo("2");
    assertThat(read(1, true, "apart")).isEqualTo("1");
  }

  @Test
  void aFreshQuerySeesEveryAcknowledgedCommand() {
    for (int i = 1; i <= 20; i++) {
      call(1, it -> increment(it.state, "fresh"));
      assertThat(read(1, true, "fresh")).isEqualTo(Integer.toString(i));
    }
  }

  @Test
  void thePositionRisesWithACommandThatChangesNothing() {
    long before = position();
    call(0, _ -> "");

    assertThat(position()).isGreaterThan(before);
  }

  @Test
  void aQuerySeesNothingOfAnOpenTransaction() {
    call(0, it -> increment(it.state, "open/old"));
    assertThat(read(0, true, "open/old")).isEqualTo("1");
    var written = new CompletableFuture<Void>();
    var mayCommit = new CompletableFuture<Void>();
    CompletableFuture<byte[]> reply =
        send(
            0,
            it -> {
              it.state.delete(bytes("open/old"));
              increment(it.state, "open/new");
              // A scan pushes the command's cached writes down into the store.
              String seen = scan(it.state, "open/");
              written.complete(null);
              log.await(mayCommit);
              return seen;
            });

    log.await(written);
    try {
      assertThat(ask(0, false, it -> scan(it, "open/"))).isEqualTo("old=1");
      assertThat(read(0, false, "open/new")).isEmpty();
    } finally {
      mayCommit.complete(null);
    }

    assertThat(textOf(reply)).isEqualTo("new=1");
    assertThat(ask(0, true, it -> scan(it, "open/"))).isEqualTo("new=1");
  }

  @Test
  void aCrashInACommandLeavesOneEffectAndOneReply() {
    call(0, it -> increment(it.state, "crash/before"));
    var attempts = new AtomicInteger();
    var hanging = new CompletableFuture<Void>();
    CompletableFuture<byte[]> reply =
        sendCommand(
            0,
            (machine, id, replies) -> {
              increment(machine.state, "crash/during");
              scan(machine.state, "crash/");
              replies.send(id, utf8("attempt " + attempts.incrementAndGet()));
              if (hanging.complete(null)) {
                log.hang();
              }
            });
    CompletableFuture<byte[]> next = send(0, it -> increment(it.state, "crash/during"));

    log.await(hanging);
    log.crash();

    assertThat(textOf(reply)).isEqualTo("attempt 2");
    assertThat(textOf(next)).isEqualTo("2");
    assertThat(ask(0, true, it -> scan(it, "crash/"))).isEqualTo("before=1 during=2");
  }

  @Test
  void whatWasAnsweredEarlyIsSeenAtOnceAndSurvivesACrash() {
    awaitEarlyReplies(0);
    call(0, it -> increment(it.state, "early/deleted"));
    List<Boolean> replays = new CopyOnWriteArrayList<>();
    var hanging = new CompletableFuture<Void>();

    CompletableFuture<byte[]> reply =
        sendEarly(
            0,
            it -> {
              replays.add(it.isReplaying);
              it.state.delete(bytes("early/deleted"));
              return increment(it.state, "early/count");
            });
    CompletableFuture<byte[]> next =
        sendEarly(
            0,
            it -> {
              increment(it.state, "early/next");
              scan(it.state, "early/");
              if (hanging.complete(null)) {
                log.hang();
              }
              return Boolean.toString(it.isReplaying);
            });
    log.await(hanging);

    assertThat(textOf(reply)).isEqualTo("1");
    assertThat(ask(0, false, it -> scan(it, "early/"))).isEqualTo("count=1");
    assertThat(read(0, false, "early/deleted")).isEmpty();
    log.crash();

    assertThat(textOf(next)).as("a replay").isEqualTo("true");
    assertThat(ask(0, true, it -> scan(it, "early/"))).isEqualTo("count=1 next=1");
    assertThat(replays).isIn(List.of(false), List.of(false, true));
  }

  @Test
  void aFreshQuerySeesEveryEarlyReply() {
    for (int i = 1; i <= 20; i++) {
      textOf(sendEarly(1, it -> increment(it.state, "fresh and early")));
      assertThat(read(1, true, "fresh and early")).isEqualTo(Integer.toString(i));
    }
  }

  @Test
  void anExceptionAbortsTheCommandAndANewMachineAppliesItAgain() {
    var failed = new CompletableFuture<Machine>();
    CompletableFuture<byte[]> reply =
        sendCommand(
            0,
            (machine, id, replies) -> {
              increment(machine.state, "abort/count");
              scan(machine.state, "abort/");
              boolean isFirst = failed.complete(machine);
              replies.send(id, utf8(machine.equals(failed.join()) ? "old machine" : "new machine"));
              if (isFirst) {
                throw new IllegalStateException("the test fails this command once");
              }
            });

    assertThat(textOf(reply)).isEqualTo("new machine");
    assertThat(failed.join().closed).isTrue();
    assertThat(read(0, true, "abort/count")).isEqualTo("1");
  }

  @Test
  void aRefusalIsTheReplyAndEarlierChangesStand() {
    CompletableFuture<byte[]> reply =
        send(
            0,
            it -> {
              increment(it.state, "refused");
              throw Refusal.invalid("no");
            });

    assertThat(log.await(reply)).isEqualTo(Refusal.invalid("no").encode());
    assertThat(read(0, true, "refused")).isEqualTo("1");
  }

  /** A shard answers an upload in this way, when the container writer's command arrives. */
  @Test
  void aLaterCommandMayAnswerAnEarlierRequest() {
    CompletableFuture<byte[]> first =
        sendCommand(1, (machine, id, _) -> machine.state.put(bytes("waiting"), id));
    CompletableFuture<byte[]> second =
        sendCommand(
            1,
            (machine, id, replies) -> {
              replies.send(machine.state.get(bytes("waiting")), utf8("for the first"));
              replies.send(id, utf8("for the second"));
            });

    assertThat(textOf(first)).isEqualTo("for the first");
    assertThat(textOf(second)).isEqualTo("for the second");
  }

  @Test
  void aScanMergesTheCommandsWritesInUnsignedOrderAndLeavesOutItsEnd() {
    call(
        0,
        it -> {
          Stream.of("scan/a", "scan/c", "scan/é", "scan0").forEach(key -> increment(it.state, key));
          return "";
        });

    String seen =
        call(
            0,
            it -> {
              it.state.delete(bytes("scan/c"));
              Stream.of("scan/z", "scan/b", "scan/a").forEach(key -> increment(it.state, key));
              return scan(it.state, "scan/");
            });

    assertThat(seen).isEqualTo("a=2 b=1 z=1 é=1");
    assertThat(ask(0, true, it -> scan(it, "scan/"))).isEqualTo(seen);
    assertThat(
            call(
                0,
                it -> {
                  it.state.deleteRange(bytes("scan/"), bytes("scan0"), 2);
                  return scan(it.state, "scan/");
                }))
        .isEqualTo("z=1 é=1");
  }

  @Test
  void aBatchedReadSeesCommittedAndOwnWrites() {
    String large = "x".repeat(1000);
    call(
        0,
        it -> {
          Stream.of("all/kept", "all/changed", "all/deleted")
              .forEach(key -> increment(it.state, key));
          it.state.put(bytes("all/large"), bytes(large));
          return "";
        });

    String seen =
        call(
            0,
            it -> {
              it.state.delete(bytes("all/deleted"));
              Stream.of("all/changed", "all/new").forEach(key -> increment(it.state, key));
              List<ByteString> keys =
                  Stream.of("kept", "changed", "deleted", "missing", "new", "large")
                      .map(key -> bytes("all/" + key))
                      .toList();
              return String.join(
                  ",", it.state.getAll(keys).stream().map(ByteString::toStringUtf8).toList());
            });

    assertThat(seen).isEqualTo("1,2,,,1," + large);
  }

  @Test
  void maintenanceCommitsWithoutACommand() {
    call(
        1,
        it -> {
          it.maintenance.add(state -> increment(state, "maintained"));
          return "";
        });

    until(() -> read(1, false, "maintained").equals("1"));
  }

  @Test
  void anEmptyNodeGetsTheStateBackAndRepeatsNoCommand() {
    var applied = new AtomicInteger();
    call(0, it -> increment(it.state, "moved/deleted"));
    var old = new CompletableFuture<Machine>();
    call(
        0,
        it -> {
          old.complete(it);
          applied.incrementAndGet();
          it.state.delete(bytes("moved/deleted"));
          return increment(it.state, "moved/kept");
        });

    log.moveToEmptyNode();
    until(() -> old.join().closed);

    assertThat(call(0, it -> scan(it.state, "moved/"))).isEqualTo("kept=1");
    assertThat(applied).hasValue(1);
  }

  private CompletableFuture<byte[]> sendCommand(int partition, Command command) {
    return sendCommand(partition, "", command);
  }

  /** Sends a command that may be answered early, with the function's result. */
  private CompletableFuture<byte[]> sendEarly(int partition, Function<Machine, String> command) {
    return sendCommand(
        partition, EARLY, (machine, id, replies) -> replies.send(id, utf8(command.apply(machine))));
  }

  /** Waits until the owner has committed its marker, and the sender listens to it. */
  private void awaitEarlyReplies(int partition) {
    until(
        () -> textOf(sendEarly(partition, it -> Boolean.toString(it.isReplaying))).equals("false"));
    call(partition, _ -> "");
  }

  private CompletableFuture<byte[]> sendCommand(int partition, String prefix, Command command) {
    commands.add(command);
    return log.send(partition, utf8(prefix + (commands.size() - 1)));
  }

  /** Sends a command that replies with the function's result. */
  private CompletableFuture<byte[]> send(int partition, Function<Machine, String> command) {
    return sendCommand(
        partition, (machine, id, replies) -> replies.send(id, utf8(command.apply(machine))));
  }

  private String call(int partition, Function<Machine, String> command) {
    return textOf(send(partition, command));
  }

  private String textOf(CompletableFuture<byte[]> reply) {
    return new String(log.await(reply), UTF_8);
  }

  private String ask(int partition, boolean fresh, Function<StateView, String> query) {
    return new String(log.ask(partition, fresh, state -> utf8(query.apply(state))), UTF_8);
  }

  private String read(int partition, boolean fresh, String key) {
    return ask(partition, fresh, state -> valueOf(state, key));
  }

  private long position() {
    return Long.parseLong(ask(0, true, state -> Long.toString(state.position())));
  }

  private void until(BooleanSupplier condition) {
    for (int polls = 0; !condition.getAsBoolean(); polls++) {
      assertThat(polls).as("polls before the condition held").isLessThan(MAX_POLLS);
      log.pause(POLL);
    }
  }

  private static String increment(State state, String key) {
    String count = Integer.toString(Integer.parseInt("0" + valueOf(state, key)) + 1);
    state.put(bytes(key), bytes(count));
    return count;
  }

  private static String valueOf(StateView state, String key) {
    ByteString value = state.get(bytes(key));
    return value == null ? "" : value.toStringUtf8();
  }

  private static String scan(StateView state, String prefix) {
    List<String> entries = new ArrayList<>();
    state.scan(
        bytes(prefix),
        Table.prefixEnd(bytes(prefix)),
        (key, value) ->
            entries.add(key.toStringUtf8().replace(prefix, "") + "=" + value.toStringUtf8()));
    return String.join(" ", entries);
  }

  private static ByteString bytes(String text) {
    return ByteString.copyFromUtf8(text);
  }

  private static byte[] utf8(String text) {
    return text.getBytes(UTF_8);
  }

  private final class Machine implements StateMachine {
    final int partition;
    final State state;
    final Queue<Consumer<State>> maintenance = new ConcurrentLinkedQueue<>();
    volatile boolean closed;
    boolean isReplaying;

    Machine(int partition, State state) {
      this.partition = partition;
      this.state = state;
    }

    @Override
    public void apply(ByteString requestId, byte[] command, Replies replies) {
      commands.get(Integer.parseInt(new String(command, UTF_8))).apply(this, requestId, replies);
    }

    @Override
    public boolean mayAnswerEarly(byte[] command) {
      return new String(command, UTF_8).startsWith(EARLY);
    }

    @Override
    public void replay(ByteString requestId, byte[] command, Replies replies) {
      isReplaying = true;
      try {
        apply(requestId, command, replies);
      } finally {
        isReplaying = false;
      }
    }

    @Override
    public void maintain() {
      if (isBehind()) {
        maintenance.remove().accept(state);
      }
    }

    @Override
    public boolean isBehind() {
      return !maintenance.isEmpty();
    }

    @Override
    public void close() {
      closed = true;
    }
  }
}

package dev.hapax.simulation.world;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LogUnderFaultsTest {
  private static final int SEEDS = 300;
  private static final int PARTITIONS = 2;
  private static final int CLIENTS = 4;
  private static final int COMMANDS_PER_CLIENT = 10;

  private record Run(long fingerprint, List<String> trace, LogFaults faults) {}

  @Test
  void eachRecordOfTheLogIsAppliedExactlyOnce() {
    List<Run> runs = IntStream.range(0, SEEDS).mapToObj(LogUnderFaultsTest::runAndCheck).toList();
    for (LogFault fault : LogFault.values()) {
      assertThat(runs).as("%s", fault).anyMatch(run -> run.faults().count(fault) > 0);
    }
  }

  @Test
  void aSeedReplaysAndOtherSeedsDiffer() {
    Set<Long> fingerprints = new HashSet<>();
    for (int seed = 0; seed < SEEDS; seed++) {
      Run first = runAndCheck(seed);
      Run second = runAndCheck(seed);
      assertThat(second.trace()).isEqualTo(first.trace());
      assertThat(second.fingerprint()).isEqualTo(first.fingerprint());
      fingerprints.add(first.fingerprint());
    }
    assertThat(fingerprints).hasSize(SEEDS);
  }

  private static Run runAndCheck(int seed) {
    try (var scheduler = new Scheduler(seed)) {
      var log =
          new SimulatedLog(
              scheduler,
              "counter",
              PARTITIONS,
              (_, state) -> new CountingMachine(state, scheduler::yieldNow));
      log.faults().setAllRates(0.05);
      log.setMaintenancePeriod(Duration.ofSeconds(30));
      List<ByteString> sent = new ArrayList<>();
      List<String> trace = new ArrayList<>();
      for (int client = 0; client < CLIENTS; client++) {
        scheduler
            .currentProcess()
            .start(
                "client",
                () -> {
                  for (int i = 0; i < COMMANDS_PER_CLIENT; i++) {
                    ByteString command = Bytes.randomId();
                    sent.add(command);
                    trace.add(Bytes.hex(command) + sendAndReadBack(scheduler, log, command));
                  }
                });
      }
      scheduler.currentProcess().after(scheduler.upTo(Duration.ofMillis(100)), log::crash);
      scheduler.runUntilIdle();

      List<Integer> counts =
          sent.stream()
              .map(command -> CountingMachine.countOf(log.committed(partitionOf(command)), command))
              .toList();
      int repeats = log.faults().count(LogFault.REPEAT);
      assertThat(counts)
          .as("seed %d", seed)
          .hasSize(CLIENTS * COMMANDS_PER_CLIENT)
          .isSubsetOf(1, 2);
      assertThat(counts).as("seed %d", seed).filteredOn(count -> count == 2).hasSize(repeats);
      // The rest of the records are markers.
      assertThat(log.committed(0).position() + log.committed(1).position())
          .isGreaterThan(sent.size() + repeats);
      return new Run(scheduler.fingerprint(), trace, log.faults());
    }
  }

  private static String sendAndReadBack(Scheduler scheduler, SimulatedLog log, ByteString command) {
    int partition = partitionOf(command);
    try {
      byte[] reply = scheduler.await(log.send(partition, command.toByteArray()));
      assertThat(CountingMachine.countOf(log.committed(partition), command))
          .isGreaterThanOrEqualTo(reply[0]);
      assertThat(
              log.ask(partition, true, state -> new byte[CountingMachine.countOf(state, command)]))
          .isNotEmpty();
      return " answered";
    } catch (Refusal refusal) {
      assertThat(refusal.reason()).isEqualTo(Reason.UNAVAILABLE);
      return " timed out";
    }
  }

  private static int partitionOf(ByteString command) {
    return Math.floorMod(command.byteAt(0), PARTITIONS);
  }
}

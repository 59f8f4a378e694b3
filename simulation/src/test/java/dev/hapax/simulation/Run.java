package dev.hapax.simulation;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import dev.hapax.protocol.Refusal;
import dev.hapax.simulation.world.Scheduler;
import dev.hapax.simulation.world.SimulatedProcess;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/** What every part of one seed's run shares. */
final class Run {
  /** The longest that a message or a write is held up. It is past the time-out for a reply. */
  static final Duration LONGEST_DELAY = Duration.ofSeconds(90);

  final Scheduler scheduler;
  final RandomGenerator random;
  final SeedParameters setup;
  final EventCounts tally = new EventCounts();
  final MeterRegistry metrics = new CompositeMeterRegistry();

  /** Whether faults strike now. While they do not, nothing may fail for their reasons. */
  boolean stormy;

  /** Whether a container has been damaged and not yet dealt with. */
  boolean damaged;

  /** From the loss of the catalog until its restore. */
  boolean lost;

  /** The ids of the tenants that have sent the catalog a page with deltas. */
  final Set<ByteString> tenantsWithDeltas = new HashSet<>();

  /** Present during traffic. */
  Optional<OvertakingCycles> overtaker = Optional.empty();

  /** Lets a script hold up a command. */
  Consumer<MessageLite> beforeSending = _ -> {};

  /** Lets a script have each shard query and task done twice, as if its first reply were lost. */
  boolean losesFirstReplies;

  private final Consumer<String> trace;

  Run(Scheduler scheduler, Consumer<String> trace) {
    this.scheduler = scheduler;
    this.trace = trace;
    random = scheduler.random();
    setup = SeedParameters.draw(random);
  }

  @SuppressWarnings("AnnotateFormatMethod") // Its annotation is only a transitive dependency.
  static void check(boolean condition, String format, Object... arguments) {
    if (!condition) {
      throw new AssertionError(String.format(Locale.ROOT, format, arguments));
    }
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  boolean oneIn(int times) {
    return random.nextInt(times) == 0;
  }

  void pauseUpTo(Duration longest) {
    scheduler.pause(scheduler.upTo(longest));
  }

  /** Now and then holds the caller up, for a part of a cycle or for several. */
  void maybeStall() {
    if (stormy && scheduler.chance(setup.stallRate())) {
      pauseUpTo(oneIn(10) ? LONGEST_DELAY : setup.pace().multipliedBy(10));
    }
  }

  /** A call to another process. It goes on there if the caller dies, and fails if that one does. */
  <T> T callIn(SimulatedProcess process, Supplier<T> work) {
    try {
      return scheduler.await(process.spawn("call", work::get));
    } catch (CancellationException killed) {
      throw Refusal.unavailable(process + " was killed");
    }
  }

  void runIn(SimulatedProcess process, Runnable work) {
    var _ =
        callIn(
            process,
            () -> {
              work.run();
              return true;
            });
  }

  void note(String what) {
    trace.accept(scheduler.clock().nanos() / 1_000_000 + " ms: " + what);
  }
}

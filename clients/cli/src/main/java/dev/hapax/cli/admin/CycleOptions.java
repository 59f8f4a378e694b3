package dev.hapax.cli.admin;

import dev.hapax.cli.invocation.Quantities;
import dev.hapax.cli.output.Output;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The options of a collection cycle. The server's own settings apply to those left out. */
final class CycleOptions {
  static final String RATE = "Bytes a second, such as 50M; 0 for no limit.";

  @Option(
      names = "--grace",
      paramLabel = "TIME",
      converter = Quantities.Seconds.class,
      description = "Keep checkpoints this young, and all that they need; such as 0 or 12h.")
  Optional<Long> grace = Optional.empty();

  @Option(
      names = "--abandoned",
      paramLabel = "TIME",
      converter = Quantities.Seconds.class,
      description = "Drop uploads that have had no part for this long.")
  Optional<Long> abandoned = Optional.empty();

  @Option(
      names = "--max-garbage",
      paramLabel = "PERCENT",
      description = "Rewrite containers with more garbage than this.")
  Optional<Integer> maxGarbage = Optional.empty();

  @Option(
      names = "--rate",
      paramLabel = "SIZE",
      converter = Quantities.Bytes.class,
      description = RATE)
  Optional<Long> rate = Optional.empty();

  Map<String, Object> fields() {
    Map<String, Object> fields = Output.fields();
    grace.ifPresent(value -> fields.put("graceSeconds", value));
    abandoned.ifPresent(value -> fields.put("abandonedSeconds", value));
    maxGarbage.ifPresent(value -> fields.put("maxGarbagePercent", value));
    rate.ifPresent(value -> fields.put("bytesPerSecond", value));
    return fields;
  }
}

package dev.hapax.lab.study;

import dev.hapax.lab.leak.Linking;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that a run found. The JSON output is this record. */
public record Results(
    int version,
    Settings settings,
    List<Input> inputs,
    int distinctChunks,
    long distinctBytes,
    @Nullable Target target,
    List<Row> rows,
    List<Linking> linking,
    Recommendation recommendation) {
  static final int VERSION = 1;

  public record Input(String name, String readAs, int chunks, int distinctChunks, long bytes) {}

  /**
   * What the attacks are after.
   *
   * @param chunks the distinct ones of the last version
   * @param shared those that the known version has too, which is the most that an attack can name
   */
  public record Target(String known, int chunks, int shared) {}
}

package dev.hapax.dedup;

import dev.hapax.dedup.shard.ShardMachine;
import dev.hapax.host.Enclaves;
import dev.hapax.host.Quantities;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.PrivacySettings;
import dev.hapax.protocol.Refusal;
import picocli.CommandLine.Option;

/** The sizes of the tables in dedup's enclave. */
public final class ShardFlags {
  @Option(
      names = "--top-k",
      paramLabel = "N",
      description =
          "How many frequent chunks the enclave answers by itself; 0 for none (default: ${DEFAULT-VALUE}).")
  private int topK = 512 * 1024;

  @Option(
      names = "--table-memory",
      paramLabel = "SIZE",
      description =
          "The enclave's memory for top-k, marks and the policies' counters, up to 512M (default: ${DEFAULT-VALUE}).")
  private String tableMemory = (Limits.DEFAULT_TABLE_BYTES >> 20) + "M";

  @Option(
      names = "--gc-memory",
      paramLabel = "SIZE",
      description =
          "The enclave's memory for marks, 64K to 128M; with less, a large store takes more rounds (default: ${DEFAULT-VALUE}).")
  private String markMemory = "32M";

  public ShardMachine.Sizes sizes() {
    Refusal.require(
        topK >= 0 && topK <= Limits.MAX_TOP_K, "--top-k must be from 0 to " + Limits.MAX_TOP_K);
    long marks = Quantities.size(markMemory, "--gc-memory");
    Refusal.require(
        marks >= 64 << 10 && marks <= 128 << 20, "--gc-memory must be from 64K to 128M");
    long budget = Quantities.size(tableMemory, "--table-memory");
    long least = Enclaves.topKBytes(topK) + marks + PrivacySettings.MAX_COUNTER_BYTES;
    Refusal.require(
        least <= budget && budget <= Limits.MAX_TABLE_BYTES,
        "--table-memory must be from %dM to 512M; it holds --top-k, --gc-memory and any zone's counters"
            .formatted(Math.ceilDiv(least, 1 << 20)));
    return new ShardMachine.Sizes(
        topK, (int) (marks / Limits.MARK_SET_ENTRY_BYTES), budget, Limits.RETAG_BATCH);
  }
}

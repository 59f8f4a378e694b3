package dev.hapax.load.run;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The figures of a run, and the reasons why it failed, if it did. */
public final class Summary {
  private final Map<String, Object> figures = new LinkedHashMap<>();
  private final List<String> faults = new ArrayList<>();

  Summary(Tally tally, long acknowledged, long retries) {
    long verified = tally.latency(ReadBack.OPERATION).count();
    Map<String, Tally.Latency> operations = tally.latencies();
    double longest =
        operations.values().stream().mapToDouble(Tally.Latency::maxMillis).max().orElse(0);
    put("acknowledged", acknowledged);
    put("verified", verified);
    put("wrong", tally.wrong());
    put("lost", tally.lost());
    put("failed", tally.failed());
    put("retries", retries);
    put("longestOperationMillis", Math.round(longest));
    put("operations", operations);
    require(tally.wrong() == 0, "objects read with wrong bytes: " + tally.wrong());
    require(tally.lost() == 0, "objects lost: " + tally.lost());
    require(tally.failed() == 0, "requests that failed for good: " + tally.failed());
    require(acknowledged > 0, "no object was stored");
    require(
        verified == acknowledged,
        "only " + verified + " of " + acknowledged + " objects were read back");
  }

  public void put(String name, Object figure) {
    figures.put(name, figure);
  }

  public void require(boolean condition, String fault) {
    if (!condition) {
      faults.add(fault);
    }
  }

  public List<String> faults() {
    return List.copyOf(faults);
  }

  public String toJson() throws JsonProcessingException {
    Map<String, Object> all = new LinkedHashMap<>(figures);
    all.put("faults", faults);
    return new ObjectMapper().writerWithDefaultPrettyPrinter().writeValueAsString(all) + "\n";
  }
}

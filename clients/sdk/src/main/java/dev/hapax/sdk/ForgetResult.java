package dev.hapax.sdk;

import java.util.List;
import java.util.Optional;

/** What a forget has done, or in a dry run would do. The bytes are those of the quota. */
public record ForgetResult(List<Decision> decisions, long freedBytes) {
  /** The reason of a snapshot that only object lock keeps. */
  public static final String LOCKED = "locked";

  /**
   * The decision on one snapshot, which is removed if there is no reason to keep it.
   *
   * @param snapshot empty if it is damaged
   */
  public record Decision(String id, Optional<SnapshotInfo> snapshot, List<String> reasons) {
    public Decision {
      reasons = List.copyOf(reasons);
    }
  }

  public ForgetResult {
    decisions = List.copyOf(decisions);
  }
}

package dev.hapax.simulation;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Predicate;

/** Decides which refusals the injected faults can explain. Any other refusal ends the run. */
final class ExpectedRefusals {
  private static final Set<Reason> OF_FAULTS =
      EnumSet.of(
          Reason.UNAVAILABLE,
          Reason.NO_SUCH_HANDLE,
          Reason.KEYS_NEEDED,
          Reason.TIMEOUT,
          Reason.CONFLICT,
          Reason.OUTDATED,
          Reason.NO_SUCH_UPLOAD);

  private ExpectedRefusals() {}

  private static boolean isOfEmptyCatalog(Refusal refusal) {
    return refusal.reason() == Reason.NOT_READY || refusal.reason() == Reason.UNAUTHENTICATED;
  }

  static boolean attempt(Run run, String what, Runnable work) {
    return attempt(run, what, work, _ -> false);
  }

  /** Returns whether the work succeeded. The last argument accepts what the model explains. */
  static boolean attempt(Run run, String what, Runnable work, Predicate<Refusal> explained) {
    run.note(what);
    try {
      work.run();
      run.note(what + ": done");
      return true;
    } catch (Refusal refusal) {
      run.note(what + ": " + refusal.reason() + ", " + refusal.getMessage());
      if (explained.test(refusal) || (run.lost && run.stormy && isOfEmptyCatalog(refusal))) {
        return false;
      }
      if ((run.stormy && OF_FAULTS.contains(refusal.reason()))
          || (run.damaged && refusal.reason() == Reason.DAMAGED)) {
        run.tally.count(Event.EXCUSED_FAILURE);
        return false;
      }
      throw new AssertionError(
          what + " was refused as " + refusal.reason() + ": " + refusal.getMessage(), refusal);
    }
  }
}

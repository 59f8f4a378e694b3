package dev.hapax.attestation.dcap;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** The security version numbers (SVNs) of a processor and its provisioning enclave (PCE). */
record PlatformTcb(List<Integer> components, int pceSvn) {
  static final int COMPONENTS = 16;

  /** This order ranks TCB levels as Intel does. To test a platform, use {@link #reaches}. */
  static final Comparator<PlatformTcb> RANK =
      Comparator.comparing(
              (PlatformTcb tcb) -> tcb.components.toArray(Integer[]::new), Arrays::compare)
          .thenComparingInt(PlatformTcb::pceSvn);

  boolean reaches(PlatformTcb level) {
    return pceSvn >= level.pceSvn
        && IntStream.range(0, COMPONENTS)
            .allMatch(i -> components.get(i) >= level.components.get(i));
  }
}

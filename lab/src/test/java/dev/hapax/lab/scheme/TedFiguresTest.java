package dev.hapax.lab.scheme;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.hapax.lab.leak.HostView;
import dev.hapax.lab.workload.Workload;
import dev.hapax.lab.workload.Zipf;
import dev.hapax.protocol.PrivacySettings;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** TED's experiment A.6. */
@EnabledIfSystemProperty(
    named = "hapax.slow",
    matches = "true",
    disabledReason = "SKIPPED: bin/check --all runs it")
class TedFiguresTest {
  private static final int PAPER_SKETCH_WIDTH = 1 << 25;
  private static final ServerSettings SERVER = new ServerSettings(1, 4, 0);
  private static final ServerSettings AS_IN_THE_PAPER = new ServerSettings(1, 1, 0);

  @ParameterizedTest
  @CsvSource({"0.8, 2.2, 1.0", "1.2, 9.4, 2.8"})
  void divergenceAtTheDocumentsSize(double skew, double convergent, double tuned) {
    Workload workload = new Zipf(skew, Zipf.PAPER_LENGTH, Zipf.PAPER_RATIO).generate(1);
    assertThat(divergence(Baseline.convergent(workload.chunks()), workload))
        .isCloseTo(convergent, withinPercentage(15));
    var zone =
        new Zone(
            workload.chunks(), AS_IN_THE_PAPER, PrivacySettings.tuned(1.05, PAPER_SKETCH_WIDTH), 1);
    assertThat(Math.round(10 * divergence(zone, workload)) / 10.0)
        .as("to the paper's one decimal")
        .isLessThanOrEqualTo(tuned);
    assertThat(blowup(zone, workload)).isCloseTo(1.05, within(0.02));
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.8, 1.0, 1.2})
  void atASmallerSizeEveryBlowupIsMet(double skew) {
    int scale = 32;
    Workload workload = new Zipf(skew, Zipf.PAPER_LENGTH / scale, Zipf.PAPER_RATIO).generate(1);
    double divergenceBefore = Double.MAX_VALUE;
    for (double b : new double[] {1.05, 1.1, 1.15, 1.2}) {
      var zone =
          new Zone(
              workload.chunks(), SERVER, PrivacySettings.tuned(b, PAPER_SKETCH_WIDTH / scale), 1);
      double divergence = divergence(zone, workload);
      assertThat(divergence).isLessThan(divergenceBefore);
      assertThat(blowup(zone, workload)).isCloseTo(b, within(0.02));
      divergenceBefore = divergence;
    }
  }

  /**
   * Favouring the newest copies must stop when no more are made, or they would take every write.
   */
  @Test
  void repeatingOneVersionKeepsTheCopiesEven() {
    Workload once = new Zipf(1.2, 10_000, 10).generate(1);
    var repeated = Workload.of(once.chunks(), Collections.nCopies(30, once.last()));
    assertThat(tunedDivergence(repeated)).isLessThanOrEqualTo(tunedDivergence(once));
  }

  private static double tunedDivergence(Workload workload) {

    return divergence(
        new Zone(workload.chunks(), AS_IN_THE_PAPER, PrivacySettings.tuned(1.2, 1 << 16), 1),
        workload);
  }

  private static double divergence(Scheme scheme, Workload workload) {
    return HostView.watch(scheme, workload.versions()).divergence();
  }

  private static double blowup(Zone zone, Workload workload) {
    return (double) zone.tagTable().storedChunks() / workload.chunks().count();
  }
}

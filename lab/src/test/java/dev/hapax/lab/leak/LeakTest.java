package dev.hapax.lab.leak;

import static dev.hapax.lab.Workloads.join;
import static dev.hapax.lab.Workloads.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.hapax.lab.Workloads;
import dev.hapax.lab.scheme.ServerSettings;
import dev.hapax.lab.workload.Workload;
import java.util.BitSet;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;

class LeakTest {
  @Test
  void divergenceIsThatOfTedsExample() {
    assertThat(divergence(1, 1, 1, 2, 4, 6)).isCloseTo(0.38, within(0.005));
    assertThat(divergence(1, 1, 1, 2, 2, 2, 2, 2, 2)).isCloseTo(0.06, within(0.005));
    assertThat(divergence(7, 7, 7)).isZero();
  }

  @Test
  void theFrequencyAttackIsRightWhereTheRanksAgree() {
    int[] known = {0, 0, 0, 0, 1, 1, 1, 2, 2, 3};
    assertThat(recovered(Attack::byFrequency, new int[] {3, 2, 2, 1, 1, 1, 0, 0, 0, 0}, known))
        .isEqualTo(4);
    assertThat(recovered(Attack::byFrequency, new int[] {2, 3, 3, 1, 1, 1, 0, 0, 0, 0}, known))
        .isEqualTo(2);
  }

  @Test
  void tiesDoNotHandOverTheAnswer() {
    assertThat(recovered(Attack::byFrequency, range(0, 1000), range(0, 1000))).isLessThan(6);
  }

  @Test
  void theLocalityAttackWalksBothWaysFromTheFrequentChunksUntilAChange() {
    int[] frequent = {0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4};
    int[] known = join(range(5, 105), frequent, range(105, 305));
    assertThat(recovered(Attack::byLocality, known, known)).isEqualTo(305);
    int[] inserted =
        join(range(5, 105), frequent, range(105, 155), range(400, 401), range(155, 305));
    assertThat(recovered(Attack::byLocality, inserted, known)).isEqualTo(155);
  }

  @Test
  void aWindowHidesATagAmongThoseOfItsBatch() {
    assertThat(link(range(0, 100), range(0, 100), 1)).containsExactly(100, 100, 1);
    assertThat(link(range(0, 100), range(0, 100), 10)).containsExactly(0, 100, 10);
  }

  @Test
  void aTagThatRecursIsLinkedByItsBatches() {
    int[] version = join(range(0, 19), range(0, 1));
    assertThat(link(version, version, 10)).containsExactly(1, 19, 9);
  }

  @Test
  void aShiftMisleadsTheLinking() {
    assertThat(link(range(0, 100), range(1, 101), 1)).containsExactly(0, 0, 1);
    assertThat(link(range(0, 100), range(1, 101), 10)).containsExactly(0, 90, 10);
  }

  private static double divergence(int... counts) {
    return new HostView(counts, new int[0]).divergence();
  }

  /** Each tag has its chunk's number, which is the worst case for ties. */
  private static int recovered(
      BiFunction<FrequencyTable, FrequencyTable, Attack> attack, int[] seen, int[] known) {
    var random = new SplittableRandom(1);
    var all = new BitSet();
    all.set(0, 1000);
    return attack
        .apply(new FrequencyTable(seen, 1000, random), new FrequencyTable(known, 1000, random))
        .recovered(tag -> tag, all);
  }

  private static int[] link(int[] before, int[] after, int window) {
    Workload workload = Workloads.of(before, after);
    Linking linking =
        Linking.measure(
            workload.chunks(),
            workload.versions().getFirst(),
            workload.last(),
            new ServerSettings(window, 1, 1000),
            1);
    return new int[] {linking.linked(), linking.narrowed(), linking.medianCandidates()};
  }
}

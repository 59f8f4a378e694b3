package dev.hapax.lab.scheme;

import static dev.hapax.lab.Workloads.join;
import static dev.hapax.lab.Workloads.range;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.lab.Workloads;
import dev.hapax.lab.leak.HostView;
import dev.hapax.lab.workload.Workload;
import dev.hapax.protocol.PrivacySettings;
import dev.hapax.protocol.keys.Privacy;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SchemesTest {
  private final Workload thrice = Workloads.of(range(0, 100), range(0, 100), range(0, 100));

  @Test
  void theHostSeesNoOrderWithinABatch() {
    int[] seen = watch(zone(PrivacySettings.exact())).lastUpload();
    assertThat(seen).containsExactlyInAnyOrder(range(0, 100));
    assertThat(IntStream.range(1, 100).filter(i -> seen[i] == seen[i - 1] + 1)).hasSizeLessThan(6);
  }

  @Test
  void exactKeepsItsSavingsAcrossAnEpochAndEpochDoesNot() {
    Zone exact = zone(PrivacySettings.exact(150, 1));
    assertThat(watch(exact).counts()).hasSize(200).containsOnly(1, 2);
    assertThat(exact.tagTable().storedChunks()).isEqualTo(100);
    Zone epoch = zone(PrivacySettings.epoch(150, 1000));
    assertThat(watch(epoch).counts()).hasSize(200).containsOnly(1, 2);
    assertThat(epoch.tagTable().storedBytes()).isEqualTo(200 * 8192);
  }

  @Test
  void aThresholdSplitsAChunkAndAFullTableEndsTheEpoch() {
    assertThat(watch(zone(PrivacySettings.estimated(2, 1 << 16))).counts())
        .hasSize(200)
        .contains(2);
    assertThat(watch(zone(PrivacySettings.epochExact(2, 1000))).counts()).hasSize(200).contains(2);
    assertThat(watch(zone(PrivacySettings.epochExact(2, 150))).counts())
        .hasSize(300)
        .containsOnly(1);
  }

  @Test
  void dummiesAddLookUpsAndNoSpace() {
    Workload workload = Workloads.of(range(0, 1000));
    Privacy privacy = PrivacySettings.exact().toBuilder().setDummyPercent(50).build();
    var zone = new Zone(workload.chunks(), new ServerSettings(100, 1, 0), privacy, 1);
    // The first batch has no tags to draw from.
    assertThat(HostView.watch(zone, workload.versions()).lookups()).isEqualTo(1000 + 9 * 50);
    assertThat(zone.tagTable().storedChunks()).isEqualTo(1000);
  }

  @Test
  void convergentStoresAChunkOnceAndRandomKeysEveryTime() {
    assertThat(watch(Baseline.convergent(thrice.chunks())).counts()).hasSize(100).containsOnly(3);
    assertThat(watch(Baseline.randomKeys(thrice.chunks())).counts()).hasSize(300).containsOnly(1);
  }

  @Test
  void minHashDeduplicatesSimilarSegmentsOnly() {
    int[] shifted = join(range(20_000, 20_010), range(0, 20_000));
    int[] scattered = IntStream.range(0, 20_000).map(i -> i * 7919 % 20_000).toArray();
    assertThat(storedByMinHash(range(0, 20_000), shifted)).isBetween(20_010L, 21_000L);
    assertThat(storedByMinHash(range(0, 20_000), scattered)).isGreaterThan(39_000);

    int[] keys = new MinHashKeys(Workloads.of(shifted).chunks()).of(shifted);
    assertThat(keys.length / IntStream.of(keys).distinct().count()).isBetween(110L, 140L);
  }

  private static long storedByMinHash(int[] first, int[] second) {
    Workload workload = Workloads.of(first, second);
    return HostView.watch(Baseline.minHash(workload.chunks()), workload.versions()).counts().length;
  }

  private Zone zone(Privacy privacy) {
    return new Zone(thrice.chunks(), new ServerSettings(100, 1, 0), privacy, 1);
  }

  private HostView watch(Scheme scheme) {
    return HostView.watch(scheme, thrice.versions());
  }
}

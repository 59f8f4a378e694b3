package dev.hapax.cli.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.cli.output.Failure;
import java.time.Instant;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class SyncPlanTest {
  @Test
  void keepsObjectsBehindASkippedLink() {
    LocalTree local = LocalTree.empty();
    local.files().putAll(stamps("kept"));
    local.skipped().put("link", "symbolic link");
    assertThat(SyncPlan.upload(local, stamps("kept", "link", "link/a", "link2")).surplus())
        .containsExactly("link2");
  }

  @Test
  void nothingIsSurplusIfTheSourceWasNotWhollyRead() {
    LocalTree local = LocalTree.empty();
    local.unreadable().add(Failure.failed("permission denied"));
    assertThat(SyncPlan.upload(local, stamps("a")).surplus()).isEmpty();
  }

  @Test
  void refusesAKeyThatIsAlsoAFolder() {
    SyncPlan plan = SyncPlan.download(stamps("a", "a.txt", "a/b"), LocalTree.empty());
    assertThat(plan.refused()).containsOnlyKeys("a");
    assertThat(plan.candidates()).containsExactly("a.txt", "a/b");
  }

  private static SortedMap<String, Stamp> stamps(String... names) {
    SortedMap<String, Stamp> stamps = new TreeMap<>();
    Stream.of(names).forEach(name -> stamps.put(name, new Stamp(1, Instant.EPOCH)));
    return stamps;
  }
}

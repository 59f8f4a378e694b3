package dev.hapax.standalone.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HistoryTest {
  private final History history = new History();

  @Test
  void anOldValueIsStaleOnlyOnceTheNewOneHasBeenSeen() {
    history.add(new History.Sighting("key", 10, 20, 2, "a"));
    history.add(new History.Sighting("key", 19, 30, 1, "a"));
    history.add(new History.Sighting("other", 21, 30, 1, "b"));
    assertThat(history.anomalies()).isEmpty();

    history.add(new History.Sighting("key", 21, 22, 1, "a"));
    assertThat(history.anomalies()).singleElement().asString().startsWith("stale");
  }

  @Test
  void twoWritesOfOneNumberAreFound() {
    history.add(new History.Sighting("key", 10, 20, 2, "a"));
    history.add(new History.Sighting("key", 10, 20, 2, "b"));

    assertThat(history.anomalies()).singleElement().asString().startsWith("two winners");
  }
}

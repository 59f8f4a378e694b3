package dev.hapax.blobstore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class DiskReserveTest {
  private final AtomicLong free = new AtomicLong(1000);
  private final DiskSpace room = new DiskReserve(free::get, 400, Duration.ZERO);

  @Test
  void aClaimCountsTwiceUntilItIsClosed() {
    try (DiskSpace.Claim _ = room.claim(200)) {
      assertFull(() -> room.claim(101).close());
      room.claim(100).close();
    }
    room.claim(300).close();
    assertFull(() -> room.claim(301).close());
  }

  @Test
  void upkeepMayUseMostOfTheReserve() {
    free.set(399);
    assertFull(room::require);
    room.requireForUpkeep(299);
    assertFull(() -> room.requireForUpkeep(300));
  }

  @Test
  void aClaimWaitsForWhatEarlierWritesGiveBack() {
    var polls = new AtomicInteger();
    DiskSpace patient =
        new DiskReserve(() -> polls.incrementAndGet() == 2 ? 0 : 1000, 400, Duration.ofMinutes(1));
    patient.claim(1).close();
    patient.claim(1).close();
    assertThat(polls).hasValue(3);
  }

  private static void assertFull(Runnable write) {
    assertThatThrownBy(write::run)
        .isInstanceOfSatisfying(
            Refusal.class, it -> assertThat(it.reason()).isEqualTo(Reason.INSUFFICIENT_STORAGE));
  }
}

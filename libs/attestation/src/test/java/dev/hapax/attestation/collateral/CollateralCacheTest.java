package dev.hapax.attestation.collateral;

import static dev.hapax.attestation.dcap.RefusalAssertions.assertRefused;
import static dev.hapax.protocol.failure.Reason.UNAVAILABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.dcap.PckCa;
import dev.hapax.attestation.dcap.PlatformModel;
import dev.hapax.attestation.dcap.TestCa;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.attestation.Collateral;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class CollateralCacheTest {
  private static final Instant START = Instant.parse("2026-03-01T00:00:00Z");
  private static final Instant EXPIRY = START.plus(TestCa.COLLATERAL_LIFETIME);
  private static final int REQUESTS_PER_FETCH = 4;

  private volatile Instant now = START;
  private final TestCa ca = new TestCa("cache", START);
  private final Collateral first = ca.collateral();
  private final MockCollateralServer server = MockCollateralServer.serving(ca);
  private final CollateralClient client = new CollateralClient(server.service(), ca.root());
  private final CollateralCache cache = new CollateralCache(client, () -> now, Runnable::run);

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void fetchesOnceWhatAQuoteNeeds() {
    ByteString quote = ca.quote().sign();
    ca.verifier().verify(quote, cache.forQuote(quote), now);
    now = START.plus(CollateralCache.REFRESH_AFTER).minusSeconds(1);
    assertThat(cache.forQuote(quote)).isEqualTo(first);
    assertThat(server.requests()).hasSize(REQUESTS_PER_FETCH);
  }

  @Test
  void picksUpARevocationWithinTheHour() {
    get();
    server.serve(ca.platform(), ca.collateralRevokingPlatform());
    now = START.plus(CollateralCache.REFRESH_AFTER);
    assertThat(get()).isEqualTo(ca.collateralRevokingPlatform());
  }

  @Test
  void refreshesBeforeANearExpiry() {
    now = EXPIRY.minusSeconds(600);
    get();
    Collateral renewed = ca.at(now).collateral();
    server.serve(ca.platform(), renewed);
    now = EXPIRY.minusSeconds(300);
    assertThat(get()).isEqualTo(renewed);
  }

  @Test
  void ridesOutAnOutageUntilExpiry() {
    get();
    server.failWith(503);
    now = EXPIRY.minusSeconds(1);
    assertThat(get()).isEqualTo(first);
    now = EXPIRY;
    assertRefused(UNAVAILABLE, "status 503", this::get);

    server.recover();
    server.serve(ca.platform(), ca.at(now).collateral());
    now = now.plus(CollateralCache.RETRY_AFTER);
    assertThat(get()).isEqualTo(ca.at(EXPIRY).collateral());
  }

  @Test
  void aClockThatWasAheadForAMomentPutsOffNoFetch() {
    now = START.plus(Duration.ofDays(365));
    assertThatThrownBy(this::get).isInstanceOf(Refusal.class);
    now = START;
    assertThat(get()).isEqualTo(first);
  }

  @Test
  void keepsGoodCollateralWhenOfferedBad() {
    get();
    server.serve(ca.platform(), new TestCa("other", START).collateral());
    now = START.plus(CollateralCache.REFRESH_AFTER);
    assertThat(get()).isEqualTo(first);
    assertThat(server.requests()).hasSize(2 * REQUESTS_PER_FETCH);
  }

  @Test
  void doesNotHammerAFailingService() {
    server.failWith(429);
    for (int i = 0; i < 3; i++) {
      assertRefused(UNAVAILABLE, "status 429", this::get);
    }
    assertThat(server.requests()).hasSize(1);
  }

  @Test
  void refusesWhatExpiresOnItsWay() {
    server.edit(
        "rootcacrl",
        reply -> {
          now = EXPIRY;
          return reply;
        });
    assertRefused(UNAVAILABLE, "expired on its way", this::get);
  }

  @Test
  void aRefreshHoldsNobodyUpAndStartsOnce() {
    List<Runnable> postponed = new ArrayList<>();
    CollateralCache slow =
        new CollateralCache(
            client,
            () -> now,
            task -> {
              if (now.equals(START)) {
                task.run();
              } else {
                postponed.add(task);
              }
            });
    slow.forPlatform(ca.platform());
    now = START.plus(CollateralCache.REFRESH_AFTER);
    assertThat(slow.forPlatform(ca.platform())).isEqualTo(first);
    assertThat(slow.forPlatform(ca.platform())).isEqualTo(first);
    assertThat(postponed).hasSize(1);
  }

  @Test
  void concurrentCallersShareOneFetch() throws Exception {
    CollateralCache threaded = new CollateralCache(client, () -> now);
    Callable<Collateral> caller = () -> threaded.forPlatform(ca.platform());
    try (ExecutorService callers = Executors.newVirtualThreadPerTaskExecutor()) {
      for (var result : callers.invokeAll(Collections.nCopies(8, caller))) {
        assertThat(result.get()).isEqualTo(first);
      }
    }
    assertThat(server.requests()).hasSize(REQUESTS_PER_FETCH);
  }

  @Test
  void forgetsThePlatformThatWasAskedForLongestAgo() {
    get();
    server.failWith(404);
    askForOthers(0, CollateralCache.MAX_PLATFORMS - 1);
    assertThat(get()).isEqualTo(first);
    askForOthers(100, CollateralCache.MAX_PLATFORMS - 1);
    assertThat(get()).isEqualTo(first);
    askForOthers(200, CollateralCache.MAX_PLATFORMS);
    assertRefused(UNAVAILABLE, "status 404", this::get);
  }

  private void askForOthers(int from, int count) {
    for (int i = from; i < from + count; i++) {
      PlatformModel other = new PlatformModel(Bytes.of(i).substring(2), PckCa.PROCESSOR);
      assertRefused(UNAVAILABLE, "no collateral for " + other, () -> cache.forPlatform(other));
    }
  }

  private Collateral get() {
    return cache.forPlatform(ca.platform());
  }
}

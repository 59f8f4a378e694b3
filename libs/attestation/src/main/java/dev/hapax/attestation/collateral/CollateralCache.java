package dev.hapax.attestation.collateral;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.dcap.PlatformModel;
import dev.hapax.attestation.dcap.UnverifiedClaims;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.attestation.Collateral;
import dev.hapax.protocol.failure.Reason;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Keeps collateral for the platforms that were asked for last. A caller waits for the service only
 * when nothing unexpired is held; otherwise a refresh that is due runs in the background.
 */
public final class CollateralCache {
  static final int MAX_PLATFORMS = 32;

  /** Collateral lasts a month, but a revocation should not take that long to arrive. */
  static final Duration REFRESH_AFTER = Duration.ofHours(1);

  static final Duration RETRY_AFTER = Duration.ofSeconds(10);

  private static final System.Logger LOG = System.getLogger(CollateralCache.class.getName());

  private final CollateralClient client;
  private final InstantSource clock;
  private final Executor background;
  private final LinkedHashMap<PlatformModel, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);

  public CollateralCache(CollateralClient client, InstantSource clock) {
    this(client, clock, task -> Thread.ofVirtual().name("collateral-fetch").start(task));
  }

  CollateralCache(CollateralClient client, InstantSource clock, Executor background) {
    this.client = client;
    this.clock = clock;
    this.background = background;
  }

  /** Returns the collateral for the platform that the quote claims to be from. */
  public Collateral forQuote(ByteString quote) {
    return forPlatform(UnverifiedClaims.platformOf(quote));
  }

  /**
   * Never returns expired collateral.
   *
   * @throws Refusal {@code UNAVAILABLE} if none is held and the service gives none
   */
  public Collateral forPlatform(PlatformModel platform) {
    try {
      return entry(platform).current().get().collateral();
    } catch (ExecutionException e) {
      Reason reason = e.getCause() instanceof Refusal refusal ? refusal.reason() : Reason.INTERNAL;
      String cause =
          e.getCause() instanceof Refusal refusal ? refusal.getMessage() : e.getMessage();
      throw new Refusal(reason, "no collateral for " + platform + ": " + cause, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Refusal(Reason.UNAVAILABLE, "interrupted while waiting for collateral", e);
    }
  }

  private synchronized Entry entry(PlatformModel platform) {
    Entry entry = entries.computeIfAbsent(platform, Entry::new);
    if (entries.size() > MAX_PLATFORMS) {
      entries.pollFirstEntry();
    }
    return entry;
  }

  /** One platform's collateral, with at most one fetch under way. */
  private final class Entry {
    private final PlatformModel platform;
    private @Nullable FetchedCollateral held;
    private @Nullable CompletableFuture<FetchedCollateral> lastFetch;
    private Instant nextFetch = Instant.MIN;

    Entry(PlatformModel platform) {
      this.platform = platform;
    }

    synchronized CompletableFuture<FetchedCollateral> current() {
      Instant now = clock.instant();
      // A fetch that lies further ahead than any is planned means that the clock was set back.
      boolean isDue = !now.isBefore(nextFetch) || nextFetch.isAfter(now.plus(REFRESH_AFTER));
      if (lastFetch == null || (lastFetch.isDone() && isDue)) {
        lastFetch = CompletableFuture.supplyAsync(this::fetch, background);
      }
      return held != null && now.isBefore(held.expiresAt())
          ? CompletableFuture.completedFuture(held)
          : lastFetch;
    }

    private FetchedCollateral fetch() {
      try {
        FetchedCollateral fetched = client.fetch(platform, clock.instant());
        keep(fetched);
        return fetched;
      } catch (RuntimeException e) {
        LOG.log(
            System.Logger.Level.WARNING,
            "Cannot fetch collateral for {0}: {1}",
            platform,
            e.getMessage());
        backOff();
        throw e;
      }
    }

    /** Refreshes sooner as expiry nears, since a PCCS may go on serving the same old copy. */
    private synchronized void keep(FetchedCollateral fetched) {
      Instant now = clock.instant();
      Duration halfOfRest = Duration.between(now, fetched.expiresAt()).dividedBy(2);
      if (!halfOfRest.isPositive()) {
        throw Refusal.unavailable("it expired on its way, at " + fetched.expiresAt());
      }
      held = fetched;
      nextFetch = now.plus(Collections.min(List.of(REFRESH_AFTER, halfOfRest)));
    }

    private synchronized void backOff() {
      nextFetch = clock.instant().plus(RETRY_AFTER);
    }
  }
}

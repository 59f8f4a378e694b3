package dev.hapax.ingest.front.common;

import dev.hapax.messaging.Time;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.TimeMeter;
import java.time.Duration;

/** A rate with a burst of one second's worth. */
final class TokenBucket {
  private final long perSecond;
  private final Bucket bucket;

  TokenBucket(long perSecond, Time time) {
    this.perSecond = perSecond;
    bucket =
        Bucket.builder()
            .addLimit(
                limit -> limit.capacity(perSecond).refillGreedy(perSecond, Duration.ofSeconds(1)))
            .withCustomTimePrecision(
                new TimeMeter() {
                  @Override
                  public long currentTimeNanos() {
                    return time.nanos();
                  }

                  @Override
                  public boolean isWallClockBased() {
                    return false;
                  }
                })
            .build();
  }

  long perSecond() {
    return perSecond;
  }

  boolean tryTakeOne() {
    return bucket.tryConsume(1);
  }

  /** Takes the tokens on credit, and returns how long the caller must wait for them. */
  Duration take(long units) {
    return Duration.ofNanos(bucket.consumeIgnoringRateLimits(units));
  }

  Duration debt() {
    return Duration.ofNanos(bucket.estimateAbilityToConsume(1).getNanosToWaitForRefill());
  }
}

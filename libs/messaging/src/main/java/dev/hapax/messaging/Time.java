package dev.hapax.messaging;

import java.time.Duration;

/** The clocks and the sleep of a node, so that a simulation can stand in for them. */
public interface Time {
  Time SYSTEM =
      new Time() {
        @Override
        public long millis() {
          return System.currentTimeMillis();
        }

        @Override
        public long nanos() {
          return System.nanoTime();
        }

        @Override
        public void pause(Duration time) {
          Waiting.pause(time, "a pause to end");
        }
      };

  /** Returns the time since 1970, which may jump. */
  long millis();

  /** Returns a time that serves only to measure intervals. */
  long nanos();

  void pause(Duration time);
}

package dev.hapax.http;

import java.time.Duration;

/** The bytes of an upload. It throws if they end before they should. */
public interface Source {
  /** Returns how many bytes it read: 0 if none came within the timeout, and -1 at the end. */
  int read(byte[] buffer, int offset, int length, Duration timeout);
}

package dev.hapax.mount.format;

import java.io.IOException;

/**
 * Bytes that are not what this mount wrote there. Its message says which, and never quotes them.
 */
public final class UnreadableException extends IOException {
  public UnreadableException(String message) {
    super(message);
  }
}

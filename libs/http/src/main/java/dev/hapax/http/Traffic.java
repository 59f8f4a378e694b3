package dev.hapax.http;

/** Hears of the bytes of a request's bodies as they pass. It may wait, which slows them down. */
public interface Traffic {
  Traffic UNWATCHED = new Traffic() {};

  default void received(int bytes) {}

  default void sending(int bytes) {}
}

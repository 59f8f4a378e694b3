package dev.hapax.http;

/** A listener for the bytes of a request's bodies. It may block, which slows them down. */
public interface Traffic {
  Traffic UNWATCHED = new Traffic() {};

  default void received(int bytes) {}

  default void sending(int bytes) {}
}

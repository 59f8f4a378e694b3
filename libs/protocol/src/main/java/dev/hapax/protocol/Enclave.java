package dev.hapax.protocol;

/** The whole enclave boundary: bytes in, bytes out. {@link Calls} lists what they can say. */
public interface Enclave {
  /**
   * Safe to call from many threads. The caller gives the array away, except that of a feed, which
   * the enclave copies.
   */
  byte[] call(byte[] request);
}

package dev.hapax.protocol;

/** The whole enclave boundary: bytes in, bytes out. {@link Calls} lists what they can say. */
public interface Enclave {
  /**
   * Many threads may call this at once. The caller must not reuse the array, except that of a feed,
   * which the enclave copies.
   */
  byte[] call(byte[] request);

  /** May put the reply into {@code spare} if it has that length, which saves clearing an array. */
  default byte[] call(byte[] request, byte[] spare) {
    return call(request);
  }
}

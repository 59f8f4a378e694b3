package dev.hapax.cluster;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;

/** The key that a request brings for SSE-C. No record keeps it. */
public final class CustomerKeys {
  private CustomerKeys() {}

  public static void requireIff(boolean storedWithOne, ByteString given) {
    Refusal.require(
        !storedWithOne || !given.isEmpty(),
        "it is encrypted with a customer's key, which only S3's SSE-C headers can bring");
    Refusal.require(storedWithOne || given.isEmpty(), "it is not encrypted with a customer's key");
  }
}

package dev.hapax.crypto;

import com.google.protobuf.ByteString;

/** Padmé (Nikitin et al., PETS 2019): a padded length L reveals O(log log L) bits. */
public final class Padme {
  /** For shorter lengths, Padmé would hide next to nothing. */
  private static final int SMALLEST = 256;

  private Padme() {}

  /** Adds at most 6.25%, and at most 3.2% from 64 KiB on. */
  public static int padded(int length) {
    if (length <= SMALLEST) {
      return SMALLEST;
    }
    int exponent = log2(length);
    int mask = (1 << (exponent - log2(exponent) - 1)) - 1;
    return (length + mask) & ~mask;
  }

  /**
   * Returns a protobuf field that pads a message of up to 256 KiB. The field has 128 bytes or more,
   * so that its own header has the same size for every message.
   */
  public static ByteString fieldFor(int messageLength) {
    return ByteString.copyFrom(new byte[128 + padded(messageLength) - messageLength]);
  }

  private static int log2(int value) {
    return 31 - Integer.numberOfLeadingZeros(value);
  }
}

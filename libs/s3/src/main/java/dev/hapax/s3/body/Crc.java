package dev.hapax.s3.body;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import java.util.function.Supplier;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/**
 * A reflected CRC as arithmetic on polynomials, which joins the CRCs of parts without their bytes.
 */
record Crc(int bytes, long polynomial, Supplier<Checksum> engine) {
  static final Crc OF_32 = new Crc(4, 0xedb88320L, CRC32::new);
  static final Crc OF_32C = new Crc(4, 0x82f63b78L, CRC32C::new);
  static final Crc OF_64 = new Crc(8, Crc64Nvme.POLYNOMIAL, Crc64Nvme::new);

  /** The CRC of two byte strings one after the other. */
  long join(long first, long second, long secondLength) {
    long shifted = first;
    // x to the eighth: one byte's worth of shift. It is squared for each bit of the length.
    long shift = one() >>> 8;
    for (long left = secondLength; left != 0; left >>>= 1) {
      shifted = (left & 1) == 0 ? shifted : times(shifted, shift);
      shift = times(shift, shift);
    }
    return shifted ^ second;
  }

  ByteString encode(long value) {
    return Bytes.of(value).substring(Long.BYTES - bytes);
  }

  private long times(long factor, long other) {
    long product = 0;
    long term = other;
    for (long bit = one(); bit != 0; bit >>>= 1) {
      product ^= (factor & bit) == 0 ? 0 : term;
      term = (term >>> 1) ^ (-(term & 1) & polynomial);
    }
    return product;
  }

  private long one() {
    return 1L << (8 * bytes - 1);
  }
}

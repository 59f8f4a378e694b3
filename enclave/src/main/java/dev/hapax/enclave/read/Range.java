package dev.hapax.enclave.read;

/** Bytes of an object, from the first position up to and without the second. */
record Range(long start, long end) {
  /** The stretch of this size that has the position, and starts at a multiple of the size. */
  static Range aligned(long position, long size) {
    long start = position - position % size;
    return new Range(start, start + size);
  }

  /** Its length is negative or zero if the two do not overlap. */
  Range within(Range other) {
    return new Range(Math.max(start, other.start), Math.min(end, other.end));
  }

  long length() {
    return end - start;
  }
}

package dev.hapax.enclave.read;

/** A range of an object's bytes. The end is exclusive. */
public record Range(long start, long end) {
  /** Returns the range of this size that starts at a multiple of it and contains the position. */
  static Range aligned(long position, long size) {
    long start = position - position % size;
    return new Range(start, start + size);
  }

  /** Returns the intersection. Its length is zero or less if the two do not overlap. */
  public Range within(Range other) {
    return new Range(Math.max(start, other.start), Math.min(end, other.end));
  }

  /** Returns the shortest range that covers both. */
  public Range with(Range other) {
    return new Range(Math.min(start, other.start), Math.max(end, other.end));
  }

  public long length() {
    return end - start;
  }
}

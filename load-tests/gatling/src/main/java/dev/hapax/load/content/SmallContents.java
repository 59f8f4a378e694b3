package dev.hapax.load.content;

/** An object of a chunk or two is a duplicate whole or not at all, so some repeat earlier ones. */
public final class SmallContents {
  private final long seed;
  private final long size;
  private final double duplicates;
  private long made;
  private long distinct;

  public SmallContents(long seed, long size, double duplicates) {
    this.seed = seed;
    this.size = size;
    this.duplicates = duplicates;
  }

  public synchronized Content next() {
    made++;
    boolean fresh = distinct == 0 || distinct < Math.round(made * (1 - duplicates));
    long number = fresh ? distinct++ : Math.floorMod(Seeds.derive(~seed, made), distinct);
    return Content.unique(Seeds.derive(seed, number), size);
  }
}

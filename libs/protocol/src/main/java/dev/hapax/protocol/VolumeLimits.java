package dev.hapax.protocol;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.Recipe;

/** The limits that clients, hosts and enclaves must agree on for volumes. */
public final class VolumeLimits {
  /** A volume is kept like an object, in a bucket whose name no real bucket can have. */
  public static final String BUCKET = "+volumes";

  public static final int BLOCK_BYTES = 4096;

  /** The limit on one write, which is applied whole or not at all. */
  public static final int MAX_WRITE_BYTES = 16 << 20;

  /** The limit on the runs of one write or read. */
  public static final int MAX_RUNS = 4096;

  public static final int MAX_READ_BLOCKS = 1024;

  /** Each commit carries the blocks that lie in the volume's root, so they are few. */
  public static final int MAX_INLINE_BLOCKS = 16;

  private VolumeLimits() {}

  public static String checkedName(String name) {
    Refusal.require(
        name.matches("[A-Za-z0-9][A-Za-z0-9._@-]{0,127}"),
        "a volume's name has 1 to 128 letters, digits, '.', '_', '@' and '-', and starts with a letter or digit");
    return name;
  }

  public static long checkedSize(long bytes) {
    Refusal.require(
        bytes > 0 && bytes <= Limits.MAX_OBJECT_BYTES && bytes % BLOCK_BYTES == 0,
        "a volume's size is a multiple of 4 KiB, up to 64 TiB");
    return bytes;
  }

  public static Refusal missing(String name) {
    return new Refusal(Reason.NOT_FOUND, "there is no volume " + name);
  }

  /** Refuses a writer that has been replaced. An empty writer always passes. */
  public static void requireWriter(Recipe volume, ByteString writer) {
    if (!writer.isEmpty() && !writer.equals(volume.getVolume().getWriter())) {
      throw new Refusal(Reason.CONFLICT, "another writer has taken the volume over");
    }
  }
}

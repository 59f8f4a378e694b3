package dev.hapax.blobstore;

/** Says whether the disk has room for a write. It refuses as INSUFFICIENT_STORAGE. */
public interface Room {
  /** For a store that is not on this machine's disks. */
  Room UNLIMITED =
      new Room() {
        @Override
        public Claim claim(long bytes) {
          return () -> {};
        }

        @Override
        public void requireForUpkeep(long bytes) {}
      };

  /** Keeps room for bytes that are on their way to the disk. */
  interface Claim extends AutoCloseable {
    @Override
    void close();
  }

  /** For a tenant's write. It may wait for other writes to settle. */
  Claim claim(long bytes);

  /** For collection and checkpoints, which may use part of the reserve. */
  void requireForUpkeep(long bytes);

  /** For a write too small to count. */
  default void require() {
    claim(0).close();
  }
}

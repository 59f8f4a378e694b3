package dev.hapax.blobstore;

/** Says whether the disk has room for a write. It refuses as INSUFFICIENT_STORAGE. */
public interface DiskSpace {
  /** This never refuses, and serves a store that is not on this machine's disks. */
  DiskSpace UNLIMITED =
      new DiskSpace() {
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

  /** Claims room for a tenant's write. It may wait for other writes to finish. */
  Claim claim(long bytes);

  /** Checks the room for collection or a checkpoint, which may use part of the reserve. */
  void requireForUpkeep(long bytes);

  /** Checks the room for a write that is too small to count. */
  default void require() {
    claim(0).close();
  }
}

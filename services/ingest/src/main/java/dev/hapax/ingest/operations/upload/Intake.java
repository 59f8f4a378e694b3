package dev.hapax.ingest.operations.upload;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.util.Optional;

/** Takes an upload's content to the enclave, and its windows from there to the catalog. */
interface Intake extends AutoCloseable {
  /**
   * Commits every window but the last, which it returns sealed: the object's commit covers that.
   *
   * @param room the bytes that the quota leaves
   */
  Optional<OpenWindow> takeAll(long room);

  /** Windows still in flight fail at their next enclave call, and give back their own memory. */
  @Override
  void close();

  static void requireWithin(long room, long size) {
    if (size > room) {
      throw new Refusal(
          Reason.QUOTA_EXCEEDED,
          "the object is larger than the " + room + " bytes that the quota leaves");
    }
  }
}

package dev.hapax.enclave.volume;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.VolumeStep;
import java.util.List;

/** A client's request on a volume, which asks the host for what it lacks until it can finish. */
abstract class VolumeTask {
  final TaskPages pages;
  private boolean closed;

  VolumeTask(TaskPages pages) {
    this.pages = pages;
  }

  /** Takes the bodies that the last step asked for, and returns the next step. */
  abstract VolumeStep.Builder next(List<ByteString> bodies);

  final synchronized VolumeStep.Builder advance(List<ByteString> bodies) {
    Refusal.require(!closed, "the task has ended");
    return next(bodies);
  }

  final synchronized void close() {
    closed = true;
    pages.close();
  }
}

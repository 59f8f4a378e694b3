package dev.hapax.enclave.read;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.calls.Plan;
import java.util.List;

/** A stretch of an object that is planned, and then assembled from the segments that it names. */
interface Step {
  long heldBytes();

  Plan.Step describe(long id);

  ByteString assemble(OpenedSegments segments, List<ByteString> bodies);
}

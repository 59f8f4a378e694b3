package dev.hapax.enclave.read;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.calls.Plan;
import java.util.List;

/** A range of an object that is planned, and then assembled from the segments that it names. */
interface Step {
  long heldBytes();

  Plan.Step describe(long id);

  ByteString assemble(SegmentCache segments, List<ByteString> bodies);
}

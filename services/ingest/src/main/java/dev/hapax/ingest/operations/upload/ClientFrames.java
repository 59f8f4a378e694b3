package dev.hapax.ingest.operations.upload;

import com.google.protobuf.ByteString;
import java.util.Optional;

/** A client's session, as the upload in it sees it. */
public interface ClientFrames extends Blocks {
  /** Returns the client's next frame, or nothing after about a second. */
  Optional<ByteString> poll();

  /** Sends a frame. An empty frame tells the client to go ahead. */
  void send(ByteString frame);
}

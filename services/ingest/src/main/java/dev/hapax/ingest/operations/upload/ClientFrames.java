package dev.hapax.ingest.operations.upload;

import com.google.protobuf.ByteString;
import java.util.Optional;

/** A client's session, as the upload in it sees it. */
public interface ClientFrames extends Blocks {
  /** Waits for about a second. */
  Optional<ByteString> poll();

  /** An empty frame says to go ahead. */
  void send(ByteString frame);
}

package dev.hapax.s3.store;

import dev.hapax.http.Source;
import dev.hapax.protocol.object.Digests;
import java.util.OptionalLong;

/** An upload's bytes. If they fail a check, the read that would have ended them throws. */
public interface Content extends Source {
  OptionalLong size();

  /** Once the end has been read. */
  Digests digests();
}

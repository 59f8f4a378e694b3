package dev.hapax.s3.store;

import dev.hapax.http.Source;
import dev.hapax.protocol.object.Digests;
import java.util.OptionalLong;

/** An upload's bytes. If they fail a check, the read that would have ended them throws. */
public interface Content extends Source {
  OptionalLong size();

  /** Returns the digests, which are known once the content's end has been read. */
  Digests digests();
}

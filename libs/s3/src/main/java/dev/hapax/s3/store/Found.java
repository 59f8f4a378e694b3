package dev.hapax.s3.store;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.object.PartTable;
import dev.hapax.protocol.object.Retention;
import dev.hapax.protocol.object.Tags;
import dev.hapax.protocol.recipe.Metadata;
import java.util.Iterator;
import java.util.Optional;

/** One version of an object, or a delete marker. */
public interface Found {
  /** A version whose content can be read. */
  interface Opened extends AutoCloseable {
    /** Returns the entry with the digests that the customer's key opens. */
    Entry entry();

    Metadata metadata();

    /** Returns the table of parts, which is empty unless the version was joined from parts. */
    PartTable parts();

    /** Call this at most once. It yields checked pieces, each valid until the next is asked for. */
    Iterator<ByteString> read(long start, long length);

    /** Copies without moving content, or returns empty if source and target cannot share it. */
    Optional<Entry> shareWith(Write write);

    @Override
    void close();
  }

  Entry entry();

  /** The key is empty if the request has none. */
  Opened open(ByteString customerKey);

  Tags tags();

  void setTags(Tags tags);

  void setRetention(Retention retention, boolean bypassGovernance);

  void setLegalHold(boolean on);
}

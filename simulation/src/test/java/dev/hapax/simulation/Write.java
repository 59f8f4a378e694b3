package dev.hapax.simulation;

import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A put, copy, completion or delete as the model sees it. Times are ticks of the model. */
final class Write {
  static final long NEVER = Long.MAX_VALUE;

  /** The object's content type, which tells a reader whose write it got. Empty for a delete. */
  final String label;

  final long began;

  /** If it takes effect at all, then before this. One that failed may yet do so at any time. */
  long ended = NEVER;

  /** From here on, nothing that begins may see it. */
  long replaced = NEVER;

  /** Empty until it is known. */
  ByteString version = ByteString.EMPTY;

  /** Null for a delete, and for a copy until it has been read. */
  @Nullable Content content;

  /** Of a copy or a restored object: the writes of which it has one's content. */
  Supplier<List<Write>> origins = List::of;

  Write(String label, long began) {
    this.label = label;
    this.began = began;
  }

  boolean isDelete() {
    return label.isEmpty();
  }

  List<Content> possibleContents() {
    List<Content> contents = new ArrayList<>();
    gather(contents, new HashSet<>());
    return contents;
  }

  /** Two copies that run at once may each be the other's origin. */
  private void gather(List<Content> contents, Set<Write> seen) {
    if (content != null) {
      contents.add(content);
    } else if (seen.add(this)) {
      origins.get().forEach(origin -> origin.gather(contents, seen));
    }
  }

  @Override
  public String toString() {
    return isDelete() ? "absent" : label;
  }
}

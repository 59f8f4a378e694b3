package dev.hapax.blobstore;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.util.List;
import java.util.Optional;

/**
 * Named byte strings. Names are slash-separated words of lower-case letters, digits and dashes. A
 * missing blob is refused as NOT_FOUND, a write to a full store as INSUFFICIENT_STORAGE, and
 * anything else that fails as UNAVAILABLE.
 */
public interface BlobStore {
  int MAX_WHOLE_READ_BYTES = 16 << 20;

  record Listed(String name, long size) {}

  /** Stores the parts as one blob, whole or not at all. On return it survives a power cut. */
  void put(String name, List<ByteString> parts);

  /**
   * Replaces a small blob if it still has the old content (or, if that is empty, is missing).
   * Otherwise it refuses as CONFLICT. A store that several writers use must do this atomically.
   */
  default void replace(String name, Optional<ByteString> old, ByteString content) {
    if (!old.equals(exists(name) ? Optional.of(read(name)) : Optional.empty())) {
      throw changedMeanwhile(name);
    }
    put(name, List.of(content));
  }

  static Refusal changedMeanwhile(String name) {
    return new Refusal(Reason.CONFLICT, "the blob " + name + " was changed meanwhile");
  }

  /** Returns exactly so many bytes, or refuses the blob as DAMAGED if it ends before them. */
  ByteString read(String name, long offset, int length);

  /** Reads a whole blob of at most {@link #MAX_WHOLE_READ_BYTES}. */
  ByteString read(String name);

  boolean exists(String name);

  boolean isEmpty();

  /**
   * Lists, in name order, the first blobs at any depth below the folder that follow a name. Stores
   * differ on the order of b/c and b-c, so {@link BlobNames} never puts such a pair in one folder.
   *
   * @param after empty, or a blob's name. Given a folder's name, SeaweedFS skips that folder.
   */
  List<Listed> list(String folder, String after, int limit);

  /** Deleting what is not there is no error. On return a power cut cannot bring it back. */
  void delete(String name);
}

package dev.hapax.blobstore;

import com.google.protobuf.ByteString;
import java.util.List;

/**
 * Named byte strings. Names are slash-separated words of lower-case letters, digits and dashes. A
 * missing blob is refused as NOT_FOUND, and a store that fails as UNAVAILABLE.
 */
public interface BlobStore {
  /** Stores the parts as one blob, whole or not at all. On return it survives a power cut. */
  void put(String name, List<ByteString> parts);

  /** Returns exactly so many bytes, or refuses the blob as DAMAGED if it ends before them. */
  ByteString read(String name, long offset, int length);

  /** For small blobs. */
  ByteString read(String name);

  boolean exists(String name);

  boolean isEmpty();
}

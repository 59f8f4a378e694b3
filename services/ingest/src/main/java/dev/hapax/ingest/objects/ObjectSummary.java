package dev.hapax.ingest.objects;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.ETags;
import java.time.Instant;

/** An object in a listing, or as the answer to its upload. */
record ObjectSummary(String key, long size, String etag, String modified) {
  ObjectSummary(String key, long size, ByteString version, long modifiedMillis) {
    this(key, size, ETags.of(version), Instant.ofEpochMilli(modifiedMillis).toString());
  }
}

package dev.hapax.s3.store;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.object.Tags;
import dev.hapax.protocol.object.VersionState;
import dev.hapax.protocol.recipe.Metadata;

/**
 * All of a new object but its content.
 *
 * @param lock its retention and legal hold
 * @param customerKey empty for none
 */
public record Write(
    String bucket,
    String key,
    Conditions conditions,
    Metadata metadata,
    Tags tags,
    VersionState lock,
    ByteString customerKey) {

  public Write withMetadata(Metadata other) {
    return new Write(bucket, key, conditions, other, tags, lock, customerKey);
  }

  public Write withTags(Tags other) {
    return new Write(bucket, key, conditions, metadata, other, lock, customerKey);
  }

  public Write onlyIf(Conditions other) {
    return new Write(bucket, key, other, metadata, tags, lock, customerKey);
  }

  @Override
  public String toString() {
    return "a write to " + bucket;
  }
}

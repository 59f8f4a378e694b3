package dev.hapax.s3.store;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.protocol.object.VersionState;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** A tenant's objects and their versions. */
public interface ObjectStore {
  /** Without a version it names the latest. */
  record Name(String bucket, String key, Optional<VersionId> version) {
    public Name(String bucket, String key) {
      this(bucket, key, Optional.empty());
    }
  }

  record Range(String bucket, String prefix, String delimiter, String after, int limit) {}

  /** In a page of versions, those that are their key's latest are named apart. */
  record Page(
      List<Entry> entries,
      Set<ByteString> latest,
      List<String> prefixes,
      Optional<String> next,
      Optional<VersionId> nextVersion) {
    public static final Page EMPTY =
        new Page(List.of(), Set.of(), List.of(), Optional.empty(), Optional.empty());
  }

  /** The version that a delete removed, or the marker that it added. */
  record Deleted(ByteString version, VersionState versionState) {}

  Page list(Range range);

  Page versions(Range range, Optional<VersionId> after);

  /** It may be a delete marker. The purpose is what the key must be allowed to do with it. */
  Optional<Found> find(Name name, Scope.Action purpose);

  /** Refuses a key that may not read the object, since a condition tests a guess about it. */
  default void requireMayCompare(Name name) {
    var _ = find(name, Scope.Action.READ);
  }

  /** Stores nothing unless the content reaches its end. */
  Entry put(Write write, Content content);

  /** Starts a delete, and returns what waits for it. That nothing is there is no failure. */
  Supplier<Deleted> delete(Name name, Conditions conditions, boolean bypassGovernance);
}

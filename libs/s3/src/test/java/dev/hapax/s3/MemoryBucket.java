package dev.hapax.s3;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.bucket.BucketChange;
import dev.hapax.protocol.bucket.BucketSettings;
import dev.hapax.protocol.bucket.Cors;
import dev.hapax.protocol.bucket.Lifecycle;
import dev.hapax.protocol.catalog.Bucket;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.object.PartTable;
import dev.hapax.protocol.object.Retention;
import dev.hapax.protocol.object.Tags;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.s3.store.BucketStore;
import dev.hapax.s3.store.Content;
import dev.hapax.s3.store.Entry;
import dev.hapax.s3.store.Found;
import dev.hapax.s3.store.ObjectStore;
import dev.hapax.s3.store.Store;
import dev.hapax.s3.store.Write;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;

/**
 * One bucket in memory, which answers to any name. It has no versions, conditions or multipart
 * uploads: those are the catalog's work, so standalone's tests cover them.
 */
final class MemoryBucket implements BucketStore, ObjectStore {
  private final SortedMap<String, Stored> objects = new ConcurrentSkipListMap<>();
  private volatile BucketSettings settings = BucketSettings.getDefaultInstance();

  Store asStore() {
    return new Store("owner", _ -> {}, this, this, null);
  }

  @Override
  public Entry put(Write write, Content content) {
    ByteString.Output bytes = ByteString.newOutput();
    byte[] buffer = new byte[8192];
    for (int count = 0;
        count >= 0;
        count = content.read(buffer, 0, buffer.length, Duration.ofSeconds(1))) {
      bytes.write(buffer, 0, count);
    }
    var entry =
        new Entry(write.key(), Bytes.randomId(), bytes.size(), 0, content.digests(), write.lock());
    objects.put(
        write.key(), new Stored(entry, write.metadata(), write.tags(), bytes.toByteString()));
    return entry;
  }

  @Override
  public Optional<Found> find(Name name, Scope.Action purpose) {
    return Optional.ofNullable(objects.get(name.key()));
  }

  @Override
  public Bucket find(String name) {
    return Bucket.newBuilder().setName(name).build();
  }

  /** Returns all objects in one page. */
  @Override
  public Page list(Range range) {
    List<Entry> entries = objects.values().stream().map(Stored::entry).toList();
    return new Page(entries, Set.of(), List.of(), Optional.empty(), Optional.empty());
  }

  @Override
  public List<Bucket> list() {
    return List.of(find(TestServer.BUCKET));
  }

  @Override
  public void requireExists(String name) {}

  @Override
  public BucketSettings settings(String name) {
    return settings;
  }

  @Override
  public Lifecycle lifecycle(String name) {
    return settings.getLifecycle();
  }

  @Override
  public Cors cors(String name) {
    return settings.getCors();
  }

  @Override
  public void configure(String name, BucketChange change) {
    BucketSettings.Builder next = settings.toBuilder();
    switch (change.getChangeCase()) {
      case TAGS -> next.setTags(change.getTags());
      case CORS -> next.setCors(change.getCors());
      case LIFECYCLE -> next.setLifecycle(change.getLifecycle());
      case ENCRYPTION -> next.setEncryption(change.getEncryption());
      default -> throw new UnsupportedOperationException();
    }
    settings = next.build();
  }

  @Override
  public void create(String name, String region, boolean withLock) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void delete(String name) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Supplier<Deleted> delete(Name name, Conditions conditions, boolean bypassGovernance) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Page versions(Range range, Optional<VersionId> after) {
    throw new UnsupportedOperationException();
  }

  private record Stored(Entry entry, Metadata metadata, Tags tags, ByteString bytes)
      implements Found, Found.Opened {
    @Override
    public Opened open(ByteString customerKey) {
      return this;
    }

    @Override
    public Iterator<ByteString> read(long start, long length) {
      return List.of(bytes.substring((int) start, (int) (start + length))).iterator();
    }

    @Override
    public PartTable parts() {
      return PartTable.getDefaultInstance();
    }

    @Override
    public Optional<Entry> shareWith(Write write) {
      return Optional.empty();
    }

    @Override
    public void setTags(Tags other) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void setRetention(Retention retention, boolean bypassGovernance) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void setLegalHold(boolean on) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
  }
}

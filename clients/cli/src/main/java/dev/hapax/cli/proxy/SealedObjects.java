package dev.hapax.cli.proxy;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.object.Digests;
import dev.hapax.protocol.object.Standing;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.s3.store.Content;
import dev.hapax.s3.store.Entry;
import dev.hapax.s3.store.Found;
import dev.hapax.s3.store.ObjectStore;
import dev.hapax.s3.store.Write;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.ObjectPage;
import dev.hapax.sdk.PutOptions;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The current objects of sealed buckets. */
record SealedObjects(HapaxClient client) implements ObjectStore {
  private static final Comparator<String> BYTE_ORDER =
      Comparator.comparing(ByteString::copyFromUtf8, Bytes::compare);

  @Override
  public Page list(Range range) {
    new SealedBuckets(client).requireExists(range.bucket());
    ObjectPage page =
        SealedStore.call(
            () -> client.list(range.bucket(), range.prefix(), range.delimiter(), range.after()));
    List<String> names =
        Stream.concat(page.objects().stream().map(ObjectInfo::key), page.prefixes().stream())
            .sorted(BYTE_ORDER)
            .toList();
    Set<String> shown = Set.copyOf(names.subList(0, Math.min(names.size(), range.limit())));
    return new Page(
        page.objects().stream()
            .filter(it -> shown.contains(it.key()))
            .map(it -> SealedStore.entryOf(it, Digests.getDefaultInstance()))
            .toList(),
        Set.of(),
        page.prefixes().stream().filter(shown::contains).toList(),
        names.size() > range.limit() ? Optional.of(names.get(range.limit() - 1)) : page.next(),
        Optional.empty());
  }

  @Override
  public Page versions(Range range, Optional<VersionId> after) {
    throw SealedStore.lacks("versions");
  }

  @Override
  public Optional<Found> find(Name name, Scope.Action purpose) {
    requireCurrent(name);
    try {
      return Optional.of(
          new SealedObject(
              client,
              name.bucket(),
              SealedStore.call(() -> client.head(name.bucket(), name.key()))));
    } catch (Refusal refusal) {
      refusal.rethrowUnless(Reason.NO_SUCH_OBJECT);
      return Optional.empty();
    }
  }

  @Override
  public Entry put(Write write, Content content) {
    PutOptions options = SealedStore.optionsOf(write);
    ObjectInfo stored =
        SealedStore.call(
            () -> client.put(write.bucket(), write.key(), SealedStore.streamOf(content), options));
    return SealedStore.entryOf(stored, content.digests());
  }

  @Override
  public Supplier<Deleted> delete(Name name, Conditions conditions, boolean bypassGovernance) {
    requireCurrent(name);
    if (!conditions.equals(Conditions.getDefaultInstance())) {
      throw SealedStore.lacks("conditions on a delete");
    }
    return () -> {
      new SealedBuckets(client).requireExists(name.bucket());
      try {
        SealedStore.run(() -> client.delete(name.bucket(), name.key()));
      } catch (Refusal refusal) {
        refusal.rethrowUnless(Reason.NO_SUCH_OBJECT);
      }
      return new Deleted(ByteString.EMPTY, Standing.getDefaultInstance());
    };
  }

  private static void requireCurrent(Name name) {
    if (name.version().isPresent()) {
      throw SealedStore.lacks("versions");
    }
  }
}

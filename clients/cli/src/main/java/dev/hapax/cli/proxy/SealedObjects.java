package dev.hapax.cli.proxy;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.VersionIds;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.object.Digests;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.protocol.object.VersionState;
import dev.hapax.s3.store.Content;
import dev.hapax.s3.store.Entry;
import dev.hapax.s3.store.Found;
import dev.hapax.s3.store.ObjectStore;
import dev.hapax.s3.store.Write;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.ObjectPage;
import dev.hapax.sdk.PutOptions;
import dev.hapax.sdk.VersionInfo;
import dev.hapax.sdk.VersionPage;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The objects of sealed buckets, and their versions. */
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
    new SealedBuckets(client).requireExists(range.bucket());
    var from = new VersionPage.Position(range.after(), after.map(VersionIds::text).orElse(""));
    VersionPage page =
        SealedStore.call(() ->
            client
                .versions()
                .list(range.bucket(), range.prefix(), range.delimiter(), from, range.limit()));
    return new Page(
        page.versions().stream().map(VersionMapping::entryOf).toList(),
        page.versions().stream()
            .filter(VersionInfo::latest)
            .map(it -> VersionMapping.idOf(it.versionId()).getVersion())
            .collect(Collectors.toSet()),
        page.prefixes(),
        page.next().map(VersionPage.Position::key),
        page.next()
            .map(VersionPage.Position::versionId)
            .filter(it -> !it.isEmpty())
            .map(VersionMapping::idOf));
  }

  /** The enclave vouches for a version's content and metadata, and the host for its locks. */
  @Override
  public Optional<Found> find(Name name, Scope.Action purpose) {
    String bucket = name.bucket();
    Optional<String> id = name.version().map(VersionIds::text);
    Optional<ObjectInfo> object =
        SealedStore.ifPresent(() ->
            id.isPresent()
                ? client.versions().head(bucket, name.key(), id.get())
                : client.head(bucket, name.key()));
    if (object.isEmpty()) {
      return describe(name, id).filter(Entry::isMarker).map(DeleteMarker::new);
    }
    Optional<String> found = object.get().versionId();
    VersionState versionState =
        found.isEmpty()
            ? VersionState.getDefaultInstance()
            : describe(name, found).orElseThrow(SealedObject::replaced).versionState();
    return Optional.of(new SealedObject(client, bucket, object.get(), versionState));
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
    if (!conditions.equals(Conditions.getDefaultInstance())) {
      throw SealedStore.notImplemented("conditions on a delete");
    }
    Optional<String> id = name.version().map(VersionIds::text);
    return () -> {
      new SealedBuckets(client).requireExists(name.bucket());
      return SealedStore.ifPresent(() ->
              id.isPresent()
                  ? client.versions().delete(name.bucket(), name.key(), id.get(), bypassGovernance)
                  : client.versions().deleteCurrent(name.bucket(), name.key()))
          .map(VersionMapping::deletedOf)
          .orElse(new Deleted(ByteString.EMPTY, VersionState.getDefaultInstance()));
    };
  }

  private Optional<Entry> describe(Name name, Optional<String> id) {
    return SealedStore.ifPresent(() ->
            id.isPresent()
                ? client.versions().describe(name.bucket(), name.key(), id.get())
                : client.versions().latest(name.bucket(), name.key()))
        .map(VersionMapping::entryOf);
  }
}

package dev.hapax.ingest.front.s3;

import com.google.protobuf.ByteString;
import dev.hapax.cluster.NoteCodec;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.objects.Names;
import dev.hapax.ingest.operations.upload.Uploader;
import dev.hapax.messaging.CommandSender;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogReply;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.catalog.Listing;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.object.Digests;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.s3.store.Content;
import dev.hapax.s3.store.Entry;
import dev.hapax.s3.store.Found;
import dev.hapax.s3.store.ObjectStore;
import dev.hapax.s3.store.Write;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Serves a caller's objects to the S3 front. */
record ClusterObjects(Backend backend, Caller caller) implements ObjectStore {
  @Override
  public Page list(Range range) {
    return pageOf(backend.buckets().objects(caller, queryOf(range)));
  }

  @Override
  public Page versions(Range range, Optional<VersionId> after) {
    CatalogQuery.ListVersions.Builder query =
        CatalogQuery.ListVersions.newBuilder().setRange(queryOf(range));
    after.ifPresent(query::setAfterVersion);
    return pageOf(backend.buckets().versions(caller, query));
  }

  @Override
  public Optional<Found> find(Name name, Scope.Action purpose) {
    ObjectName object = Backend.name(caller, name.bucket(), name.key());
    caller.require(purpose, object);
    return Optional.of(backend.catalog().findVersion(caller.route(), object, name.version()))
        .filter(CatalogResult::hasRecipe)
        .map(found -> new FoundVersion(backend, caller, object, found));
  }

  @Override
  public void requireMayCompare(Name name) {
    caller.requireMayCompare();
  }

  @Override
  public Entry put(Write write, Content content) {
    NoteCodec notes = backend.notes(caller, write.customerKey());
    Uploader.Request request =
        backend.request(
            caller,
            write,
            content.size(),
            recipe -> notes.withDigests(recipe, notes.digestsToStore(content.digests())));
    Recipe stored = backend.uploader().put(request, write.metadata(), content).recipe();
    return Backend.entry(write.key(), stored, notes.digestsToStore(content.digests()));
  }

  @Override
  public Supplier<Deleted> delete(Name name, Conditions conditions, boolean bypassGovernance) {
    CatalogCommand.DeleteObject.Builder delete =
        CatalogCommand.DeleteObject.newBuilder()
            .setName(Backend.name(caller, name.bucket(), name.key()))
            .setConditions(conditions)
            .setMayBeMissing(true);
    name.version().ifPresent(delete::setVersion);
    Future<CatalogReply> pending = backend.deleter().start(caller, delete, bypassGovernance);
    return () -> {
      CatalogReply reply = CommandSender.reply(pending);
      return new Deleted(reply.getVersion(), reply.getVersionState());
    };
  }

  private static CatalogQuery.ListObjects.Builder queryOf(Range range) {
    return CatalogQuery.ListObjects.newBuilder()
        .setBucket(Names.bucket(range.bucket()))
        .setPrefix(range.prefix())
        .setDelimiter(range.delimiter())
        .setAfter(range.after())
        .setLimit(range.limit());
  }

  private Page pageOf(Listing listing) {
    List<Listing.Entry> listed = listing.getObjectsList();
    Map<ByteString, Digests> digests =
        backend
            .notes(caller, ByteString.EMPTY)
            .digests(
                listed.stream()
                    .collect(
                        Collectors.toMap(
                            Listing.Entry::getVersion,
                            Listing.Entry::getDigests,
                            (one, _) -> one)));
    return new Page(
        listed.stream()
            .map(it ->
                new Entry(
                    it.getKey(),
                    it.getVersion(),
                    it.getSize(),
                    it.getModifiedMillis(),
                    digests.getOrDefault(it.getVersion(), Digests.getDefaultInstance()),
                    it.getVersionState()))
            .toList(),
        listed.stream()
            .filter(Listing.Entry::getLatest)
            .map(Listing.Entry::getVersion)
            .collect(Collectors.toSet()),
        listing.getPrefixesList(),
        Optional.of(listing.getNext()).filter(_ -> listing.hasNext()),
        Optional.of(listing.getNextVersion()).filter(_ -> listing.hasNextVersion()));
  }
}

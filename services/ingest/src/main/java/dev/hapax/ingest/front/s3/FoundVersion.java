package dev.hapax.ingest.front.s3;

import com.google.protobuf.ByteString;
import dev.hapax.cluster.CustomerKeys;
import dev.hapax.cluster.NoteCodec;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.download.Download;
import dev.hapax.ingest.operations.objects.VersionEditor;
import dev.hapax.ingest.operations.upload.Uploader;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VersionIds;
import dev.hapax.protocol.calls.BeginUpload;
import dev.hapax.protocol.calls.OpenObject;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.object.Digests;
import dev.hapax.protocol.object.PartTable;
import dev.hapax.protocol.object.Retention;
import dev.hapax.protocol.object.Tags;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.s3.store.Entry;
import dev.hapax.s3.store.Found;
import dev.hapax.s3.store.Write;
import java.util.Iterator;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A version as the catalog gave it, with its bucket and tenant. */
final class FoundVersion implements Found {
  private final Backend backend;
  private final Caller caller;
  private final ObjectName name;
  private final CatalogResult found;
  private final Recipe recipe;
  private @Nullable Entry entry;

  FoundVersion(Backend backend, Caller caller, ObjectName name, CatalogResult found) {
    this.backend = backend;
    this.caller = caller;
    this.name = name;
    this.found = found;
    recipe = found.getRecipe();
  }

  /** Returns the entry as a listing would, so a damaged note blocks no overwrite or delete. */
  @Override
  public Entry entry() {
    if (entry == null) {
      ByteString note = recipe.getCustomerKeyed() ? ByteString.EMPTY : recipe.getDigests();
      Digests digests =
          notes()
              .digests(Map.of(recipe.getVersion(), note))
              .getOrDefault(recipe.getVersion(), Digests.getDefaultInstance());
      entry = Backend.entry(name.getKey(), recipe, digests);
    }
    return entry;
  }

  @Override
  public Opened open(ByteString customerKey) {
    Refusal.forbidUnless(
        found.getBucket().getMode() == Mode.GATEWAY,
        "a sealed bucket opens only through an attested session; for S3 tools there is hapax proxy");
    CustomerKeys.requireIff(recipe.getCustomerKeyed(), customerKey);
    NoteCodec notes = backend.notes(caller, customerKey);
    boolean known =
        customerKey.isEmpty()
            && (recipe.getDigests().isEmpty()
                || !entry().digests().equals(Digests.getDefaultInstance()));
    Entry opened = known ? entry() : Backend.entry(name.getKey(), recipe, notes.digests(recipe));
    return new Open(
        opened,
        customerKey,
        backend
            .downloader()
            .open(caller, name, found, OpenObject.newBuilder().setCustomerKey(customerKey)));
  }

  @Override
  public Tags tags() {
    return notes().tags(recipe.getVersion(), recipe.getVersionState());
  }

  @Override
  public void setTags(Tags tags) {
    Refusal.require(
        found.getBucket().getMode() == Mode.GATEWAY, "only objects of gateway buckets have tags");
    amend(
        CatalogCommand.AmendVersion.newBuilder()
            .setTags(
                notes().encryptTags(recipe.getVersion(), tags, found.getTenant().getKeyVersion())),
        false);
  }

  @Override
  public void setRetention(Retention retention, boolean bypassGovernance) {
    amend(CatalogCommand.AmendVersion.newBuilder().setRetention(retention), bypassGovernance);
  }

  @Override
  public void setLegalHold(boolean on) {
    amend(CatalogCommand.AmendVersion.newBuilder().setLegalHold(on), false);
  }

  private void amend(CatalogCommand.AmendVersion.Builder change, boolean bypassGovernance) {
    new VersionEditor(backend.catalog(), caller)
        .apply(change.setName(name).setVersion(VersionIds.of(recipe)), bypassGovernance);
  }

  private NoteCodec notes() {
    return backend.notes(caller, ByteString.EMPTY);
  }

  private final class Open implements Opened {
    private final Entry opened;
    private final ByteString customerKey;
    private final Download download;

    Open(Entry opened, ByteString customerKey, Download download) {
      this.opened = opened;
      this.customerKey = customerKey;
      this.download = download;
    }

    @Override
    public Entry entry() {
      return opened;
    }

    @Override
    public Metadata metadata() {
      return download.metadata();
    }

    @Override
    public PartTable parts() {
      return backend.notes(caller, customerKey).parts(recipe);
    }

    @Override
    public Iterator<ByteString> read(long start, long length) {
      return download.pieces(start, length);
    }

    /** Pages open under one customer's key only. */
    @Override
    public Optional<Entry> shareWith(Write write) {
      if (!Bytes.sameSecret(customerKey, write.customerKey())) {
        return Optional.empty();
      }
      Uploader.Stored copy =
          backend
              .copier()
              .copy(
                  backend.request(
                      caller, write, OptionalLong.of(recipe.getSize()), UnaryOperator.identity()),
                  name,
                  this::findAgain,
                  BeginUpload.newBuilder().setMetadata(write.metadata()));
      return Optional.of(Backend.entry(write.key(), copy.recipe(), opened.digests()));
    }

    @Override
    public void close() {
      download.close();
    }

    private CatalogResult findAgain() {
      CatalogResult same =
          backend.catalog().findVersion(caller.route(), name, Optional.of(VersionIds.of(recipe)));
      if (!same.hasRecipe()) {
        throw Refusal.unavailable("the source was replaced during the copy");
      }
      return same;
    }
  }
}

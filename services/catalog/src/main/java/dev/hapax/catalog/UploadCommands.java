package dev.hapax.catalog;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.Table;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.Bucket;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogReply;
import dev.hapax.protocol.catalog.Hold;
import dev.hapax.protocol.catalog.Multipart;
import dev.hapax.protocol.catalog.Usage;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.PartVersion;
import dev.hapax.protocol.recipe.Recipe;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The commands on what is not an object yet: multipart uploads, and the holds of running uploads.
 */
final class UploadCommands {
  static final int MAX_UPLOADS = 10_000;

  private static final int EXPIRY_PAGE = 1000;

  private final SnapshotState state;
  private final Purges purges;

  UploadCommands(SnapshotState state, Purges purges) {
    this.state = state;
    this.purges = purges;
  }

  void requireOpenGeneration(long generation) {
    if (generation < state.partition().getGeneration()) {
      throw Refusal.outdated("a collection began during the upload");
    }
  }

  /** Collection keeps what a version names only while that version exists. */
  void requireSources(List<CatalogCommand.Source> sources) {
    for (CatalogCommand.Source source : sources) {
      VersionId version =
          VersionId.newBuilder()
              .setSequence(source.getSequence())
              .setVersion(source.getVersion())
              .build();
      if (version.getVersion().isEmpty()
          || new VersionHistory(state, source.getName()).find(version).isEmpty()) {
        throw Refusal.outdated("the source changed while it was being copied");
      }
    }
  }

  void hold(CatalogCommand.PutHold command) {
    ByteString tenantId = command.getTenantId();
    if (!command.hasHold()) {
      releaseHold(tenantId, command.getId());
      return;
    }
    CatalogTables.tenant(state, tenantId);
    if (!command.getFirst()) {
      requireHold(tenantId, command.getId());
    }
    requireOpenGeneration(command.getGeneration());
    requireSources(command.getParentsList());
    CatalogTables.HOLDS.put(state, tenantId.concat(command.getId()), command.getHold());
  }

  void requireHold(ByteString tenantId, ByteString id) {
    if (CatalogTables.HOLDS.find(state, tenantId.concat(id)).isEmpty()) {
      throw new Refusal(
          Reason.TIMEOUT, "the upload stood still for so long that it was taken for abandoned");
    }
  }

  void releaseHold(ByteString tenantId, ByteString holdId) {
    if (!holdId.isEmpty()) {
      CatalogTables.HOLDS.delete(state, tenantId.concat(holdId));
    }
  }

  void create(CatalogCommand.CreateMultipart command) {
    ByteString tenantId = command.getTenantId();
    Bucket bucket = CatalogTables.bucket(state, tenantId, command.getBucket());
    if (bucket.getMode() != command.getMode()) {
      throw new Refusal(Reason.NO_SUCH_BUCKET, "the bucket was replaced meanwhile");
    }
    Locks.requireEnabledFor(command.getMetadata().getVersionState(), bucket);
    if (CatalogTables.usage(state, tenantId).getUploads() >= MAX_UPLOADS) {
      throw new Refusal(
          Reason.QUOTA_EXCEEDED, "a tenant has at most " + MAX_UPLOADS + " unfinished uploads");
    }
    ObjectName name =
        ObjectName.newBuilder()
            .setTenantId(tenantId)
            .setBucket(command.getBucket())
            .setUploadId(command.getUpload().getId())
            .build();
    CatalogTables.MULTIPARTS.put(state, CatalogTables.uploadKey(name), command.getUpload());
    if (command.hasMetadata()) {
      CatalogTables.PARTS.put(state, CatalogTables.partKey(name), command.getMetadata());
    }
    CatalogTables.addUsage(state, tenantId, Usage.newBuilder().setUploads(1));
  }

  void putPart(ObjectName name, Recipe recipe, long growth) {
    Multipart upload = CatalogTables.multipart(state, name);
    CatalogTables.PARTS.put(state, CatalogTables.partKey(name), recipe);
    CatalogTables.MULTIPARTS.put(
        state,
        CatalogTables.uploadKey(name),
        upload.toBuilder()
            .setPartBytes(upload.getPartBytes() + growth)
            .setTouchedMillis(recipe.getModifiedMillis())
            .build());
    CatalogTables.addUsage(state, name.getTenantId(), Usage.newBuilder().setPartBytes(growth));
  }

  /** A part that was uploaded again is no longer a root, so its old pages may be gone. */
  Multipart checkParts(ObjectName object, CatalogCommand.Parts parts) {
    ObjectName.Builder part = object.toBuilder().clearKey().setUploadId(parts.getUploadId());
    Multipart upload = CatalogTables.multipart(state, part.build());
    Refusal.require(upload.getKey().equals(object.getKey()), "the upload is for another key");
    for (PartVersion listed : parts.getPartsList()) {
      Optional<Recipe> stored =
          CatalogTables.PARTS.find(
              state, CatalogTables.partKey(part.setPart(listed.getNumber()).build()));
      Refusal.require(
          stored.isPresent() && stored.get().getVersion().equals(listed.getVersion()),
          "part " + listed.getNumber() + " is missing, or has another ETag");
    }
    return upload;
  }

  void abort(ObjectName upload) {
    CatalogTables.bucket(state, upload.getTenantId(), upload.getBucket());
    drop(CatalogTables.uploadKey(upload), CatalogTables.multipart(state, upload));
  }

  void dropAllIn(ByteString bucketPrefix) {
    CatalogTables.MULTIPARTS
        .page(state, bucketPrefix, bucketPrefix, MAX_UPLOADS)
        .forEach(this::drop);
  }

  /**
   * The cursor is a raw state key. It covers both tables, since the holds lie just before the
   * uploads.
   */
  CatalogReply.Builder expire(CatalogCommand.Expire command, long steadyMillis) {
    Map<ByteString, ByteString> page = new LinkedHashMap<>();
    state.scan(
        command.getFrom().isEmpty()
            ? CatalogTables.HOLDS.keyOf(ByteString.EMPTY)
            : command.getFrom(),
        Table.prefixEnd(CatalogTables.MULTIPARTS.keyOf(ByteString.EMPTY)),
        (key, value) -> page.put(key, value) == null && page.size() < EXPIRY_PAGE);
    CatalogReply.Builder reply = CatalogReply.newBuilder();
    page.forEach((key, value) -> {
      boolean expired =
          Format.HOLD.isKindOf(value)
              ? expireHold(command, key, value)
              : expireUpload(command, key, value, steadyMillis);
      reply.setCount(reply.getCount() + (expired ? 1 : 0)).setNext(Bytes.successor(key));
    });
    return page.size() < EXPIRY_PAGE ? reply.clearNext() : reply;
  }

  private boolean expireHold(CatalogCommand.Expire command, ByteString key, ByteString value) {
    Hold hold = Format.HOLD.decode(value, Hold.parser());
    boolean abandoned =
        hold.getTouchedMillis() < command.getHoldsBeforeMillis()
            || Jobs.isEarlierRun(hold.getNode(), command.getNode());
    if (abandoned) {
      state.delete(key);
    }
    return abandoned;
  }

  private boolean expireUpload(
      CatalogCommand.Expire command, ByteString key, ByteString value, long steadyMillis) {
    Multipart upload = Format.MULTIPART.decode(value, Multipart.parser());
    ByteString uploadKey = key.substring(1);
    // A forgotten tenant's uploads are being purged, and its usage is gone.
    boolean abandoned =
        upload.getTouchedMillis() < command.getUploadsBeforeMillis()
            && CatalogTables.TENANTS
                .find(state, uploadKey.substring(0, Limits.ID_BYTES))
                .isPresent();
    if (abandoned) {
      Meters.advance(state, uploadKey.substring(0, Limits.ID_BYTES), steadyMillis);
      drop(uploadKey, upload);
    }
    return abandoned;
  }

  private void drop(ByteString uploadKey, Multipart upload) {
    CatalogTables.MULTIPARTS.delete(state, uploadKey);
    purges.purge(CatalogTables.PARTS.keyOf(uploadKey));
    CatalogTables.addUsage(
        state,
        uploadKey.substring(0, Limits.ID_BYTES),
        Usage.newBuilder().setUploads(-1).setPartBytes(-upload.getPartBytes()));
  }
}

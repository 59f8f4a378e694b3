package dev.hapax.sdk.transport;

import com.google.protobuf.ByteString;
import dev.hapax.api.Param;
import dev.hapax.api.json.Json;
import dev.hapax.crypto.Padme;
import dev.hapax.protocol.ETags;
import dev.hapax.protocol.PartLists;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.PartVersion;
import dev.hapax.protocol.sealed.ClientMessage;
import dev.hapax.protocol.sealed.SessionMessage;
import dev.hapax.sdk.CopyOptions;
import dev.hapax.sdk.MultipartUpload;
import dev.hapax.sdk.PutOptions;
import dev.hapax.sdk.StoredPart;
import dev.hapax.sdk.trust.KeySet;
import java.util.List;
import java.util.OptionalLong;

/** A request in a session: what the host reads, and what the enclave holds the host to. */
public record SealedRequest(SessionMessage.Builder clear, ClientMessage.Builder secret) {
  static SealedRequest put(String bucket, String key, OptionalLong size, PutOptions options) {

    return put(
        SessionMessage.Put.newBuilder()
            .setBucket(bucket)
            .setKey(key)
            .setConditions(conditionsOf(options)),
        size,
        ClientMessage.Put.newBuilder().setBucket(bucket).setKey(key));
  }

  static SealedRequest get(ObjectRef object, long start, long length) {
    SessionMessage.Get.Builder clear =
        SessionMessage.Get.newBuilder()
            .setBucket(object.bucket())
            .setKey(object.key())
            .setStart(start)
            .setLength(length);
    object.version().ifPresent(clear::setVersion);
    return new SealedRequest(
        SessionMessage.newBuilder().setGet(clear),
        ClientMessage.newBuilder()
            .setGet(
                ClientMessage.Get.newBuilder()
                    .setBucket(object.bucket())
                    .setKey(object.key())
                    .setStart(start)
                    .setLength(length)));
  }

  static SealedRequest part(MultipartUpload upload, int number, OptionalLong size) {
    ByteString id = idOf(upload);
    return put(
        SessionMessage.Put.newBuilder().setBucket(upload.bucket()).setUploadId(id).setPart(number),
        size,
        ClientMessage.Put.newBuilder().setBucket(upload.bucket()).setUploadId(id).setPart(number));
  }

  static SealedRequest complete(MultipartUpload upload, List<StoredPart> parts) {
    List<PartVersion> versions =
        parts.stream()
            .map(part ->
                PartVersion.newBuilder()
                    .setNumber(part.number())
                    .setVersion(ETags.version(part.etag()))
                    .build())
            .toList();

    return new SealedRequest(
        SessionMessage.newBuilder()
            .setComplete(
                SessionMessage.Complete.newBuilder()
                    .setBucket(upload.bucket())
                    .setUploadId(idOf(upload))
                    .setConditions(conditionsOf(upload.options()))
                    .addAllParts(versions)),
        ClientMessage.newBuilder()
            .setCompose(
                ClientMessage.Compose.newBuilder()
                    .setBucket(upload.bucket())
                    .setKey(upload.key())
                    .setUploadId(idOf(upload))
                    .setPartsDigest(PartLists.digest(versions))));
  }

  /** The version must be named by its full id, whose random half the enclave checks. */
  static SealedRequest reseal(ObjectRef object) {
    return new SealedRequest(
        SessionMessage.newBuilder()
            .setReseal(
                SessionMessage.Reseal.newBuilder()
                    .setBucket(object.bucket())
                    .setKey(object.key())
                    .setVersion(object.version().orElseThrow())),
        ClientMessage.newBuilder()
            .setCompose(
                ClientMessage.Compose.newBuilder()
                    .setBucket(object.bucket())
                    .setKey(object.key())
                    .setSourceBucket(object.bucket())
                    .setSourceKey(object.key())
                    .setSourceVersion(object.sealedVersion().orElseThrow(Json::unexpected))
                    .setReseal(true)));
  }

  static SealedRequest copy(
      KeySet sourceKeys, ObjectRef source, String bucket, String key, CopyOptions options) {
    SessionMessage.Copy.Builder clear =
        SessionMessage.Copy.newBuilder()
            .setBucket(bucket)
            .setKey(key)
            .setConditions(conditionsOf(options.target()))
            .setSourceBucket(source.bucket())
            .setSourceKey(source.key())
            .setSourceKeys(sourceKeys.ids());
    ClientMessage.Compose.Builder secret =
        ClientMessage.Compose.newBuilder()
            .setBucket(bucket)
            .setKey(key)
            .setSourceBucket(source.bucket())
            .setSourceKey(source.key())
            .addAllSourceKeys(sourceKeys.sessionKeys());
    source.version().ifPresent(clear::setSourceVersion);
    source.sealedVersion().ifPresent(secret::setSourceVersion);
    options
        .ifSourceMatch()
        .ifPresent(etag -> {
          // The enclave holds the host to one version, so the id and the ETag must name the same.
          if (!source.sealedVersion().map(ETags.version(etag)::equals).orElse(true)) {
            throw new Refusal(Reason.PRECONDITION_FAILED, "that version has another ETag");
          }
          clear.setSourceConditions(conditionsOf(PutOptions.NONE.ifMatch(etag)));
          secret.setSourceVersion(ETags.version(etag));
        });
    var request =
        new SealedRequest(
            SessionMessage.newBuilder().setCopy(clear),
            ClientMessage.newBuilder().setCompose(secret));
    return options.replacesMetadata()
        ? request.with(Transfers.metadataOf(options.target()))
        : request;
  }

  /** Adds hints to a put. The host sees only the parents' keys, sorted to hide their order. */
  SealedRequest withHints(List<Hint> all) {
    List<Hint> hints = Hint.withinLimits(all);
    List<String> parents = hints.stream().map(Hint::parent).distinct().sorted().toList();
    clear.getPutBuilder().addAllParents(parents);
    for (Hint hint : hints) {
      secret
          .getPutBuilder()
          .addHints(
              ClientMessage.Hint.newBuilder()
                  .setStart(hint.start())
                  .setLength(hint.length())
                  .setParent(parents.indexOf(hint.parent()))
                  .setParentStart(hint.parentStart())
                  .setParentLength(hint.parentLength()));
    }
    return this;
  }

  /** Adds the metadata to this request, and pads it to hide its length. */
  public SealedRequest with(Metadata metadata) {
    if (secret.hasPut()) {
      ClientMessage.Put.Builder put = secret.getPutBuilder().setMetadata(metadata).clearPadding();
      put.setPadding(Padme.fieldFor(put.build().getSerializedSize()));
    } else {
      ClientMessage.Compose.Builder compose =
          secret.getComposeBuilder().setMetadata(metadata).clearPadding();
      compose.setPadding(Padme.fieldFor(compose.build().getSerializedSize()));
    }
    return this;
  }

  private static SealedRequest put(
      SessionMessage.Put.Builder clear, OptionalLong size, ClientMessage.Put.Builder secret) {
    size.ifPresent(clear::setSize);
    return new SealedRequest(
        SessionMessage.newBuilder().setPut(clear), ClientMessage.newBuilder().setPut(secret));
  }

  static ByteString idOf(MultipartUpload upload) {
    return Param.uploadId(upload.id());
  }

  private static Conditions conditionsOf(PutOptions options) {
    Conditions.Builder conditions = Conditions.newBuilder();
    options
        .ifMatch()
        .ifPresent(etag ->
            conditions.setMatch(Conditions.Versions.newBuilder().addVersions(ETags.version(etag))));
    if (options.onlyIfNew()) {
      conditions.setNoneMatch(Conditions.Versions.newBuilder().setAny(true));
    }
    return conditions.build();
  }
}

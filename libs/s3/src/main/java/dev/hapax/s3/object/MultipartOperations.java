package dev.hapax.s3.object;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.object.Checksum;
import dev.hapax.s3.body.Checksums;
import dev.hapax.s3.call.Call;
import dev.hapax.s3.call.Operations;
import dev.hapax.s3.store.Content;
import dev.hapax.s3.store.Entry;
import dev.hapax.s3.store.Found;
import dev.hapax.s3.store.ObjectStore;
import dev.hapax.s3.store.UploadStore;
import dev.hapax.s3.store.Write;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.Texts;
import dev.hapax.s3.wire.XmlOut;
import java.time.Clock;

/** Beginning, filling, completing and aborting a multipart upload. */
public final class MultipartOperations {
  private final Clock clock;

  public MultipartOperations(Clock clock) {
    this.clock = clock;
  }

  public void addTo(Operations operations) {
    operations.add("CreateMultipartUpload", "POST /bucket/key?uploads", this::create);
    operations.add(
        "UploadPart", "PUT /bucket/key?uploadId partNumber", MultipartOperations::putPart);
    operations.add(
        "CompleteMultipartUpload", "POST /bucket/key?uploadId", MultipartOperations::complete);
    operations.add(
        "AbortMultipartUpload",
        "DELETE /bucket/key?uploadId",
        call -> {
          find(call, ByteString.EMPTY).abort();
          call.sendNothing(204);
        });
  }

  static UploadStore.Upload find(Call call, ByteString customerKey) {
    return call.store().uploads().find(call.bucket(), call.key(), idOf(call), customerKey);
  }

  private void create(Call call) {
    Write write = ObjectHeaders.write(call.bucket(), call.key(), call.request(), clock);
    if (call.request().has("if-match") || call.request().has("if-none-match")) {
      throw S3Error.notImplemented(
          "conditions on the start of an upload; they go with its completion");
    }
    Checksum kind = Checksums.askedFor(call.request());
    ByteString id = call.store().uploads().create(write, kind);
    Encryption.describe(call.exchange(), write.customerKey());
    if (kind.getAlgorithm() != Checksum.Algorithm.NONE) {
      call.exchange().setHeader(Checksums.PREFIX + "algorithm", kind.getAlgorithm());
      call.exchange().setHeader(Checksums.PREFIX + "type", Checksums.type(kind));
    }
    call.send(
        new XmlOut("InitiateMultipartUploadResult")
            .add("Bucket", call.bucket())
            .add("Key", call.key())
            .add("UploadId", Bytes.hex(id)));
  }

  private static void putPart(Call call) {
    int number = call.request().count("partNumber").orElse(0);
    if (number < 1 || number > Limits.MAX_PARTS) {
      throw S3Error.badArgument("partNumber is from 1 to " + Limits.MAX_PARTS);
    }
    ByteString customerKey = Encryption.forWrite(call.request());
    UploadStore.Upload upload = find(call, customerKey);
    Checksum.Algorithm algorithm = upload.checksum().getAlgorithm();
    if (call.request().has(CopySource.HEADER)) {
      try (var source = new CopySource(call)) {
        Content content =
            source.content(call.request().get(CopySource.HEADER + "-range"), algorithm);
        CopySource.sendResult(call, "CopyPartResult", upload.putPart(number, content), customerKey);
      }
    } else {
      ObjectHeaders.sendStored(
          call.exchange(), upload.putPart(number, call.content(algorithm)), customerKey);
      call.sendNothing(200);
    }
  }

  private static void complete(Call call) {
    var completion = new Completion(call);
    ByteString customerKey = Encryption.forWrite(call.request());
    Entry object;
    try {
      UploadStore.Upload upload = find(call, customerKey);
      object = ETagConditions.write(call, conditions -> completion.join(upload, conditions));
    } catch (Refusal refusal) {
      object = completedBefore(call, refusal);
    }
    ObjectHeaders.sendVersion(call.exchange(), object);
    Encryption.describe(call.exchange(), customerKey);
    XmlOut xml =
        new XmlOut("CompleteMultipartUploadResult")
            .add("Location", "/" + call.bucket() + "/" + Texts.escapePath(call.key()))
            .add("Bucket", call.bucket())
            .add("Key", call.key())
            .add("ETag", object.etag())
            .addIf(
                Checksums.hasValue(object.digests()),
                "ChecksumType",
                Checksums.type(object.digests().getChecksum()));
    Checksums.addTo(xml, object.digests());
    call.send(xml);
  }

  /** A client whose answer was lost asks again, and must not be told that its upload failed. */
  private static Entry completedBefore(Call call, Refusal refusal) {
    refusal.rethrowUnless(Reason.NO_SUCH_UPLOAD);
    return call.store()
        .objects()
        .find(new ObjectStore.Name(call.bucket(), call.key()), Scope.Action.WRITE)
        .map(Found::entry)
        .filter(it -> it.versionState().getUploadId().equals(idOf(call)))
        .orElseThrow(() -> refusal);
  }

  private static ByteString idOf(Call call) {
    return call.request()
        .parameter("uploadId")
        .filter(it -> it.matches("[0-9a-f]{32}"))
        .map(ByteString::fromHex)
        .orElseThrow(
            () -> new S3Error(404, "NoSuchUpload", "that is not an upload id of this store"));
  }
}

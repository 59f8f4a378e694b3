package dev.hapax.sdk.transport;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.ETags;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.sealed.ClientMessage;
import dev.hapax.protocol.sealed.EnclaveMessage;
import dev.hapax.protocol.sealed.SessionMessage;
import dev.hapax.sdk.CopyOptions;
import dev.hapax.sdk.MultipartUpload;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.PutOptions;
import dev.hapax.sdk.StoredPart;
import dev.hapax.sdk.trust.ServerTrust;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** The requests of an attested session. Each mode says how content and metadata travel in them. */
public abstract class SessionTransfers implements Transfers {
  /** Sends an upload's content once the server has said to go ahead, and returns its last word. */
  public interface Sender {
    EnclaveMessage send(UploadSource.Attempt body);
  }

  /** Turns what is in a box of a read into the object's bytes from that position on. */
  public interface Decoder {
    ByteBuffer decode(byte[] content, long position);
  }

  public record Found(Metadata metadata, Decoder decoder) {}

  private final Rest rest;
  private final SessionPool sessions;

  protected SessionTransfers(Rest rest, SessionPool sessions) {
    this.rest = rest;
    this.sessions = sessions;
  }

  /**
   * The session is between requests.
   *
   * @param stream names the upload: random, or a multipart upload's id
   * @param part 0 for a whole object
   */
  protected abstract Sender senderFor(EnclaveSession session, ByteString stream, int part);

  /** What the enclave is given in place of an object's metadata. */
  protected abstract Metadata wrap(Metadata metadata, String bucket, String key, ByteString stream);

  protected abstract Found unwrap(EnclaveMessage found, String bucket, String key);

  @Override
  public final ObjectInfo put(String bucket, String key, UploadSource source, PutOptions options) {
    Routes.requireValid(bucket, key);
    ByteString stream = Bytes.randomId();
    Metadata metadata = SealedRequest.metadataOf(options);
    SealedRequest request =
        SealedRequest.put(bucket, key, source.size(), options)
            .with(wrap(metadata, bucket, key, stream));
    return infoOf(key, upload(bucket, request, source, stream, 0), metadata);
  }

  @Override
  public final ObjectInfo copy(
      String sourceBucket, String sourceKey, String bucket, String key, CopyOptions options) {
    Routes.requireValid(sourceBucket, sourceKey);
    Routes.requireValid(bucket, key);
    ServerTrust.demand(
        sessions.pinnedZone(sourceBucket).equals(sessions.pinnedZone(bucket)),
        "the buckets " + sourceBucket + " and " + bucket + " are pinned to different zones");
    Metadata metadata = SealedRequest.metadataOf(options.target());
    return infoOf(
        key, copy(SealedRequest.copy(sourceBucket, sourceKey, bucket, key, options)), metadata);
  }

  protected EnclaveMessage copy(SealedRequest request) {
    return compose(request.clear().getCopy().getBucket(), request);
  }

  /** The host gets only the key. The metadata goes to the enclave, with the completion. */
  @Override
  public final String createUpload(String bucket, String key, PutOptions options) {
    Transfers.requireValid(options);
    Routes.requireValid(bucket, key);
    return rest.json("POST", Routes.bucketPath(bucket) + "/uploads", Map.of("key", key))
        .get("id")
        .text();
  }

  @Override
  public final StoredPart putPart(MultipartUpload upload, int number, UploadSource source) {
    EnclaveMessage stored =
        upload(
            upload.bucket(),
            SealedRequest.part(upload, number, source.size()),
            source,
            SealedRequest.idOf(upload),
            number);
    return new StoredPart(number, stored.getSize(), ETags.of(stored.getVersion()));
  }

  @Override
  public final ObjectInfo complete(MultipartUpload upload, List<StoredPart> parts) {
    Metadata metadata = SealedRequest.metadataOf(upload.options());
    SealedRequest request =
        SealedRequest.complete(upload, parts)
            .with(wrap(metadata, upload.bucket(), upload.key(), SealedRequest.idOf(upload)));
    return infoOf(upload.key(), compose(upload.bucket(), request), metadata);
  }

  @Override
  public final Reading get(String bucket, String key, long start, long length) {
    Routes.requireValid(bucket, key);
    return sessions.begin(
        bucket,
        session -> {
          EnclaveMessage found = find(session, bucket, key, start, length);
          Found opened = unwrap(found, bucket, key);
          return new SessionReading(
              sessions,
              session,
              infoOf(key, found, opened.metadata()),
              Key.of(found.getDataKey()).sealer(),
              opened.decoder(),
              start,
              length);
        });
  }

  protected final EnclaveMessage head(String bucket, String key) {
    return sessions.use(bucket, session -> find(session, bucket, key, 0, 0));
  }

  private static EnclaveMessage find(
      EnclaveSession session, String bucket, String key, long start, long length) {
    session.send(
        SessionMessage.newBuilder()
            .setGet(
                SessionMessage.Get.newBuilder()
                    .setBucket(bucket)
                    .setKey(key)
                    .setStart(start)
                    .setLength(length)),
        ClientMessage.newBuilder()
            .setGet(ClientMessage.Get.newBuilder().setBucket(bucket).setKey(key)));
    return session.receive();
  }

  private EnclaveMessage upload(
      String bucket, SealedRequest request, UploadSource source, ByteString stream, int part) {
    return sessions.use(
        bucket,
        session -> {
          try (UploadSource.Attempt body = source.open()) {
            Sender sender = senderFor(session, stream, part);
            session.send(request.clear(), request.secret());
            session.socket().receive();
            EnclaveMessage stored = sender.send(body);
            if (stored.getSize() != body.count()) {
              throw Refusal.damaged(
                  "the enclave stored " + stored.getSize() + " bytes of " + body.count());
            }
            return stored;
          }
        });
  }

  private EnclaveMessage compose(String bucket, SealedRequest request) {
    return sessions.use(
        bucket,
        session -> {
          session.send(request.clear(), request.secret());
          return session.receive();
        });
  }

  private static ObjectInfo infoOf(String key, EnclaveMessage object, Metadata metadata) {
    return new ObjectInfo(
        key,
        object.getSize(),
        ETags.of(object.getVersion()),
        Instant.ofEpochMilli(object.getModifiedMillis()),
        metadata.getContentType(),
        metadata.getUserMap());
  }
}

package dev.hapax.sdk.transport;

import com.google.protobuf.ByteString;
import dev.hapax.api.ObjectApi;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.ETags;
import dev.hapax.protocol.PrivacySettings;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.sealed.EnclaveMessage;
import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.CopyOptions;
import dev.hapax.sdk.MultipartUpload;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.PutOptions;
import dev.hapax.sdk.StoredPart;
import dev.hapax.sdk.trust.KeySet;
import dev.hapax.sdk.trust.ServerTrust;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The requests on one bucket, in attested sessions. A subclass encodes content and metadata. */
public abstract class SessionTransfers implements Transfers {
  /** Sends an upload's content, and returns the enclave's answer. */
  public interface Sender {
    EnclaveMessage send(UploadSource.Attempt body);
  }

  /** Turns what is in a box of a read into the object's bytes from that position on. */
  public interface Decoder {
    ByteBuffer decode(byte[] content, long position);
  }

  public record Found(Metadata metadata, Decoder decoder) {}

  /** The enclave's description of an object, and the id of that version. */
  protected record Reply(EnclaveMessage message, Optional<String> versionId) {
    Reply(EnclaveSession session, EnclaveMessage latest) {
      this(latest, session.versionIdOf(latest));
    }
  }

  private final Rest rest;
  private final SessionPool sessions;
  private final KeySet keys;

  protected SessionTransfers(Rest rest, SessionPool sessions, KeySet keys) {
    this.rest = rest;
    this.sessions = sessions;
    this.keys = keys;
  }

  @Override
  public final boolean takesHints() {
    return mode() == BucketMode.SEALED
        && sessions.use(
            keys, it -> PrivacySettings.allowsDeltas(it.counterpart().zone().getPrivacy()));
  }

  public final KeySet keys() {
    return keys;
  }

  /**
   * Returns the sender of one upload. The session is between requests.
   *
   * @param stream names the upload: random, or a multipart upload's id
   * @param part 0 for a whole object
   */
  protected abstract Sender senderFor(EnclaveSession session, ByteString stream, int part);

  /** Returns what the enclave is given in place of an object's metadata. */
  protected abstract Metadata wrap(Metadata metadata, String bucket, String key, ByteString stream);

  protected abstract Found unwrap(EnclaveMessage found, String bucket, String key);

  @Override
  public final ObjectInfo put(String bucket, String key, UploadSource source, PutOptions options) {
    ObjectRef.requireValid(bucket, key);
    ByteString stream = Bytes.randomId();
    Metadata metadata = Transfers.metadataOf(options);
    SealedRequest request =
        SealedRequest.put(bucket, key, source.size(), options)
            .withHints(source.hints())
            .with(wrap(metadata, bucket, key, stream));
    return infoOf(key, upload(request, source, stream, 0), metadata);
  }

  @Override
  public final ObjectInfo copy(
      Transfers ofSource, ObjectRef source, String bucket, String key, CopyOptions options) {
    ObjectRef.requireValid(source.bucket(), source.key());
    ObjectRef.requireValid(bucket, key);
    Metadata metadata = Transfers.metadataOf(options.target());
    var from = (SessionTransfers) ofSource;
    SealedRequest request = SealedRequest.copy(from.keys, source, bucket, key, options);
    return infoOf(key, copy(from, source, request), metadata);
  }

  /** Puts a version under the bucket's current key, and changes nothing else of it. */
  public final void reseal(ObjectRef version) {
    var _ = copy(this, version, SealedRequest.reseal(version));
  }

  protected Reply copy(SessionTransfers ofSource, ObjectRef source, SealedRequest request) {
    return compose(request);
  }

  /** The host gets only the key. The metadata goes to the enclave, with the completion. */
  @Override
  public final String createUpload(String bucket, String key, PutOptions options) {
    var _ = Transfers.metadataOf(options);
    ObjectRef.requireValid(bucket, key);
    var _ = keys.current();
    var upload = new ObjectApi.NewUpload(key, Optional.empty(), Optional.empty());
    return rest.call(ObjectApi.CREATE_UPLOAD.at(bucket).with(upload)).id();
  }

  @Override
  public final StoredPart putPart(MultipartUpload upload, int number, UploadSource source) {
    EnclaveMessage stored =
        upload(
                SealedRequest.part(upload, number, source.size()),
                source,
                SealedRequest.idOf(upload),
                number)
            .message();
    return new StoredPart(number, stored.getSize(), ETags.of(stored.getVersion()));
  }

  @Override
  public final ObjectInfo complete(MultipartUpload upload, List<StoredPart> parts) {
    Metadata metadata = Transfers.metadataOf(upload.options());
    SealedRequest request =
        SealedRequest.complete(upload, parts)
            .with(wrap(metadata, upload.bucket(), upload.key(), SealedRequest.idOf(upload)));
    return infoOf(upload.key(), compose(request), metadata);
  }

  @Override
  public final Reading get(ObjectRef object, long start, long length) {
    ObjectRef.requireValid(object.bucket(), object.key());
    return sessions.begin(
        keys,
        session -> {
          EnclaveMessage found = find(session, object, start, length);
          Found opened = unwrap(found, object.bucket(), object.key());
          return new SessionReading(
              sessions,
              session,
              infoOf(object.key(), new Reply(session, found), opened.metadata()),
              Key.of(found.getReadKey()).aead(),
              opened.decoder(),
              start,
              length);
        });
  }

  public final EnclaveMessage head(ObjectRef object) {
    return sessions.use(keys, session -> find(session, object, 0, 0));
  }

  @Override
  public final void headAll(String bucket, List<String> objectKeys, Consumer<ObjectInfo> listener) {
    RequestBatch batch = newBatch();
    for (String key : objectKeys) {
      ObjectRef.requireValid(bucket, key);
      batch.add(
          SealedRequest.get(new ObjectRef(bucket, key), 0, 0),
          Optional.empty(),
          it -> listener.accept(infoOf(key, it, unwrap(it.message(), bucket, key).metadata())));
    }
    batch.send();
  }

  final RequestBatch newBatch() {
    return new RequestBatch(exchange ->
        sessions.use(
            keys,
            session -> {
              exchange.accept(session);
              return session;
            }));
  }

  /** The host picks the version. The enclave checks its name, and says which one it opened. */
  private static EnclaveMessage find(
      EnclaveSession session, ObjectRef object, long start, long length) {
    SealedRequest request = SealedRequest.get(object, start, length);
    session.send(request.clear(), request.secret());
    EnclaveMessage found = session.receive();
    ServerTrust.requireTrusted(
        object.sealedVersion().map(found.getVersion()::equals).orElse(true),
        "the server gave another version of the object than the one that was asked for");
    return found;
  }

  private Reply upload(SealedRequest request, UploadSource source, ByteString stream, int part) {
    var _ = keys.current();
    return sessions.use(
        keys,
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
            return new Reply(session, stored);
          }
        });
  }

  private Reply compose(SealedRequest request) {
    var _ = keys.current();
    return sessions.use(
        keys,
        session -> {
          session.send(request.clear(), request.secret());
          return new Reply(session, session.receive());
        });
  }

  static ObjectInfo infoOf(String key, Reply reply, Metadata metadata) {
    EnclaveMessage object = reply.message();
    return new ObjectInfo(
        key,
        object.getSize(),
        ETags.of(object.getVersion()),
        Instant.ofEpochMilli(object.getModifiedMillis()),
        metadata.getContentType(),
        metadata.getUserMap(),
        reply.versionId());
  }
}

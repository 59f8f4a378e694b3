package dev.hapax.sdk.transport;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.CipherWarmUp;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.Sealer;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.ETags;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.client.BucketPin;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.sealed.ClientMessage;
import dev.hapax.protocol.sealed.EnclaveMessage;
import dev.hapax.protocol.sealed.SessionMessage;
import dev.hapax.sdk.Attestation;
import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.CopyOptions;
import dev.hapax.sdk.MultipartUpload;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.PutOptions;
import dev.hapax.sdk.StoredPart;
import dev.hapax.sdk.trust.Keystore;
import dev.hapax.sdk.trust.ServerTrust;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;

/**
 * Objects of sealed buckets, over attested sessions. One that ends a request well is used again.
 */
public final class SealedTransfers implements Transfers, AutoCloseable {
  private static final int MAX_IDLE_SESSIONS = 16;

  private final Rest rest;
  private final ServerTrust trust;
  private final Keystore keystore;
  private final BlockingQueue<EnclaveSession> idle = new ArrayBlockingQueue<>(MAX_IDLE_SESSIONS);

  public SealedTransfers(Rest rest, ServerTrust trust, Keystore keystore) {
    this.rest = rest;
    this.trust = trust;
    this.keystore = keystore;
  }

  public Attestation attest() {
    try (var session = new EnclaveSession(rest, trust)) {
      return session.attestation();
    }
  }

  /** As the enclave gives it. */
  public ByteString zoneId() {
    return ByteString.fromHex(attest().zoneId());
  }

  /** Refuses if the zone is private and has not admitted this client's key. */
  public void requireMembership() {
    giveBack(open(Optional.empty()));
  }

  @Override
  public BucketMode mode() {
    return BucketMode.SEALED;
  }

  @Override
  public ObjectInfo put(String bucket, String key, UploadSource source, PutOptions options) {
    var _ = Rest.objectPath(bucket, key);
    EnclaveMessage stored =
        upload(bucket, SealedRequest.put(bucket, key, source.size(), options), source);
    return infoOf(key, stored, SealedRequest.metadataOf(options));
  }

  @Override
  public ObjectInfo copy(
      String sourceBucket, String sourceKey, String bucket, String key, CopyOptions options) {
    var _ = Rest.objectPath(sourceBucket, sourceKey);
    var _ = Rest.objectPath(bucket, key);
    ServerTrust.demand(
        pinnedZone(sourceBucket).equals(pinnedZone(bucket)),
        "the buckets " + sourceBucket + " and " + bucket + " are pinned to different zones");
    EnclaveMessage stored =
        compose(bucket, SealedRequest.copy(sourceBucket, sourceKey, bucket, key, options));
    return infoOf(key, stored, SealedRequest.metadataOf(options.target()));
  }

  /** The host gets only the key. The metadata goes to the enclave, with the completion. */
  @Override
  public String createUpload(String bucket, String key, PutOptions options) {
    Transfers.requireValid(options);
    var _ = Rest.objectPath(bucket, key);
    return rest.json("POST", Rest.bucketPath(bucket) + "/uploads", Map.of("key", key))
        .get("id")
        .text();
  }

  @Override
  public StoredPart putPart(MultipartUpload upload, int number, UploadSource source) {
    EnclaveMessage stored =
        upload(upload.bucket(), SealedRequest.part(upload, number, source.size()), source);
    return new StoredPart(number, stored.getSize(), ETags.of(stored.getVersion()));
  }

  @Override
  public ObjectInfo complete(MultipartUpload upload, List<StoredPart> parts) {
    EnclaveMessage stored = compose(upload.bucket(), SealedRequest.complete(upload, parts));
    return infoOf(upload.key(), stored, SealedRequest.metadataOf(upload.options()));
  }

  @Override
  public Reading get(String bucket, String key, long start, long length) {
    var _ = Rest.objectPath(bucket, key);
    EnclaveSession session = take(bucket);
    try {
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
      return new Boxes(session, key, session.receive(), start, length);
    } catch (RuntimeException e) {
      session.close();
      throw e;
    }
  }

  private EnclaveMessage upload(String bucket, SealedRequest request, UploadSource source) {
    EnclaveSession session = take(bucket);
    try (UploadSource.Attempt body = source.open()) {
      session.send(request.clear(), request.secret());
      session.socket().receive();
      sendBlocks(session, body);
      EnclaveMessage stored = session.receive();
      if (stored.getSize() != body.count()) {
        throw Refusal.damaged(
            "the enclave stored " + stored.getSize() + " bytes of " + body.count());
      }
      giveBack(session);
      return stored;
    } catch (RuntimeException e) {
      session.close();
      throw e;
    }
  }

  private EnclaveMessage compose(String bucket, SealedRequest request) {
    EnclaveSession session = take(bucket);
    try {
      session.send(request.clear(), request.secret());
      EnclaveMessage stored = session.receive();
      giveBack(session);
      return stored;
    } catch (RuntimeException e) {
      session.close();
      throw e;
    }
  }

  private static void sendBlocks(EnclaveSession session, UploadSource.Attempt body) {
    byte[] block = new byte[Limits.SEALED_BLOCK_BYTES];
    for (boolean last = false; !last; ) {
      int length;
      try {
        length = body.readNBytes(block, 0, block.length);
      } catch (IOException e) {
        throw new Refusal(Reason.INVALID, "could not read the content: " + e.getMessage(), e);
      }
      last = length < block.length;
      CipherWarmUp.forTransferOf(body.count());
      session.socket().requireSilence();
      session.send(
          SessionMessage.newBuilder().setLast(last),
          ClientMessage.newBuilder()
              .setBlock(
                  ClientMessage.Block.newBuilder()
                      .setData(Bytes.wrap(block).substring(0, length))
                      .setLast(last)));
    }
  }

  private ByteString pinnedZone(String bucket) {
    return trust
        .pins()
        .bucket(bucket, rest.tokenId())
        .map(BucketPin::getZoneId)
        .orElseThrow(() ->
            new Refusal(Reason.UNTRUSTED, "the pin of the bucket " + bucket + " has been removed"));
  }

  private EnclaveSession take(String bucket) {
    ByteString pinned = pinnedZone(bucket);
    for (EnclaveSession session = idle.poll(); session != null; session = idle.poll()) {
      if (session.socket().isSilent() && session.zoneId().equals(pinned)) {
        return session;
      }
      session.close();
    }
    return open(Optional.of(pinned));
  }

  private EnclaveSession open(Optional<ByteString> pinnedZone) {
    var session = new EnclaveSession(rest, trust);
    try {
      ServerTrust.demand(
          pinnedZone.map(session.zoneId()::equals).orElse(true),
          "the bucket is pinned to another zone than "
              + session.attestation().zone()
              + ", where the server now puts this tenant");
      session.hello(keystore);
      return session;
    } catch (RuntimeException e) {
      session.close();
      throw e;
    }
  }

  private void giveBack(EnclaveSession session) {
    if (!idle.offer(session)) {
      session.close();
    }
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

  @Override
  public void close() {
    for (EnclaveSession session = idle.poll(); session != null; session = idle.poll()) {
      session.close();
    }
  }

  /** A box opens only at its own position, so the host cannot drop, repeat or reorder one. */
  private final class Boxes implements Reading {
    private final EnclaveSession session;
    private final ObjectInfo info;
    private final Sealer sealer;
    private final long end;
    private long received;
    private ByteBuffer unread = ByteBuffer.allocate(0);

    Boxes(EnclaveSession session, String key, EnclaveMessage found, long start, long length) {
      this.session = session;
      info = infoOf(key, found, found.getMetadata());
      sealer = Key.of(found.getDataKey()).sealer();
      received = start;
      end = start + Math.clamp(found.getSize() - start, 0, length);
      CipherWarmUp.forTransferOf(end - start);
    }

    @Override
    public ObjectInfo info() {
      return info;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) {
      if (!unread.hasRemaining()) {
        unread =
            ByteBuffer.wrap(
                sealer.open(Format.SEALED_DATA, session.socket().receive(), Bytes.of(received)));
        received += unread.remaining();
      }
      int taken = Math.min(length, unread.remaining());
      unread.get(buffer, offset, taken);
      return taken;
    }

    @Override
    public void close() {
      if (received == end) {
        giveBack(session);
      } else {
        session.close();
      }
    }
  }
}

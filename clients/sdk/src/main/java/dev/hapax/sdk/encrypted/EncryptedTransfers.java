package dev.hapax.sdk.encrypted;

import com.google.protobuf.ByteString;
import dev.hapax.chunking.Packing;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.Sealer;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.encrypted.Label;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.sealed.ClientMessage;
import dev.hapax.protocol.sealed.EnclaveMessage;
import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.chunkkeys.KeyManagers;
import dev.hapax.sdk.prover.ClientProver;
import dev.hapax.sdk.transport.EnclaveSession;
import dev.hapax.sdk.transport.ObjectRef;
import dev.hapax.sdk.transport.Rest;
import dev.hapax.sdk.transport.SealedRequest;
import dev.hapax.sdk.transport.SessionPool;
import dev.hapax.sdk.transport.SessionTransfers;
import dev.hapax.sdk.trust.Keystore;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Function;

/**
 * Objects of client-encrypted buckets. The enclave gets ciphertexts, and boxes that only this
 * client opens.
 */
public final class EncryptedTransfers extends SessionTransfers implements AutoCloseable {
  private final SessionPool sessions;
  private final Keystore keystore;
  private final Function<ByteString, KeyManagers> connector;
  private final ClientProver prover;
  private final Semaphore windowBytes = WindowMemory.shareOfHeap();
  private final Map<ByteString, KeyManagers> keysByZone = new ConcurrentHashMap<>();

  /** The key managers are asked for by the first upload that has chunks. No download needs them. */
  public EncryptedTransfers(
      Rest rest,
      SessionPool sessions,
      Keystore keystore,
      Function<ByteString, KeyManagers> connector,
      ClientProver prover) {
    super(rest, sessions);
    this.sessions = sessions;
    this.keystore = keystore;
    this.connector = connector;
    this.prover = prover;
  }

  @Override
  public BucketMode mode() {
    return BucketMode.CLIENT_ENCRYPTED;
  }

  @Override
  protected Sender senderFor(EnclaveSession session, ByteString stream, int part) {
    var tools =
        new EncryptedUpload.Tools(
            session.counterpart(),
            () -> keysByZone.computeIfAbsent(session.counterpart().zoneId(), connector),
            new RecipeBoxes(secret(), stream),
            part,
            prover.voucherFor(session));
    return body -> {
      try (var memory = new WindowMemory(windowBytes);
          var sender = new ClaimSender(session, memory)) {
        return new EncryptedUpload(tools, sender, memory).send(body);
      }
    };
  }

  @Override
  protected Metadata wrap(Metadata metadata, String bucket, String key, ByteString stream) {
    Label label = Label.newBuilder().setMetadata(metadata).setStream(stream).build();
    return Metadata.newBuilder()
        .setLabel(labels(bucket, key).seal(Format.LABEL, Packing.padOnly(label.toByteArray())))
        .build();
  }

  @Override
  protected Found unwrap(EnclaveMessage found, String bucket, String key) {
    Label label = labelOf(found, bucket, key);
    return new Found(
        label.getMetadata(),
        new StripDecoder(new RecipeBoxes(secret(), label.getStream()), found.getSize()));
  }

  /**
   * A label opens under one name only, so a copy needs a new one, for the very version that it
   * copies.
   */
  @Override
  protected Reply copy(ObjectRef from, SealedRequest request) {
    ClientMessage.Compose.Builder asked = request.secret().getComposeBuilder();
    EnclaveMessage source = head(from);
    Label label = labelOf(source, asked.getSourceBucket(), asked.getSourceKey());
    request.with(
        wrap(
            asked.hasMetadata() ? asked.getMetadata() : label.getMetadata(),
            asked.getBucket(),
            asked.getKey(),
            label.getStream()));
    if (!asked.getSourceVersion().isEmpty()) {
      if (!asked.getSourceVersion().equals(source.getVersion())) {
        throw new Refusal(
            Reason.PRECONDITION_FAILED, "the source is another version than the one to copy");
      }
      return super.copy(from, request);
    }
    asked.setSourceVersion(source.getVersion());
    request
        .clear()
        .getCopyBuilder()
        .getSourceConditionsBuilder()
        .getMatchBuilder()
        .addVersions(source.getVersion());
    try {
      return super.copy(from, request);
    } catch (Refusal refusal) {
      boolean replaced =
          refusal.reason() == Reason.PRECONDITION_FAILED
              && !head(from).getVersion().equals(source.getVersion());
      throw replaced ? Refusal.outdated("the source was replaced during the copy") : refusal;
    }
  }

  private Label labelOf(EnclaveMessage found, String bucket, String key) {
    ByteBuffer label =
        Packing.unpack(labels(bucket, key).open(Format.LABEL, found.getMetadata().getLabel()));
    return Format.LABEL.parse(ByteString.copyFrom(label), Label.parser());
  }

  private Sealer labels(String bucket, String key) {
    return secret()
        .derive("label", ByteString.copyFromUtf8(bucket), ByteString.copyFromUtf8(key))
        .sealer();
  }

  private Key secret() {
    return Key.of(keystore.requireKey().getRecipeSecret());
  }

  @Override
  public void close() {
    sessions.close();
    prover.close();
    keysByZone.values().forEach(KeyManagers::close);
  }
}

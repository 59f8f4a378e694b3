package dev.hapax.sdk.encrypted;

import com.google.protobuf.ByteString;
import dev.hapax.chunking.Packing;
import dev.hapax.crypto.Aead;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.encrypted.Label;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.sealed.ClientMessage;
import dev.hapax.protocol.sealed.EnclaveMessage;
import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.transport.EnclaveSession;
import dev.hapax.sdk.transport.ObjectRef;
import dev.hapax.sdk.transport.Rest;
import dev.hapax.sdk.transport.SealedRequest;
import dev.hapax.sdk.transport.SessionPool;
import dev.hapax.sdk.transport.SessionTransfers;
import dev.hapax.sdk.trust.KeySet;

/** Transfers for client-encrypted buckets. The enclave gets nothing that it can decrypt. */
public final class EncryptedTransfers extends SessionTransfers {
  private final ChunkEncryption chunks;

  public EncryptedTransfers(Rest rest, SessionPool sessions, KeySet keys, ChunkEncryption chunks) {
    super(rest, sessions, keys);
    this.chunks = chunks;
  }

  @Override
  public BucketMode mode() {
    return BucketMode.CLIENT_ENCRYPTED;
  }

  @Override
  protected Sender senderFor(EnclaveSession session, ByteString stream, int part) {
    return chunks.senderFor(session, new RecipeBoxes(Key.of(recipesKeyOf(stream))), part);
  }

  @Override
  protected Metadata wrap(Metadata metadata, String bucket, String key, ByteString stream) {
    return encrypt(
        Label.newBuilder().setMetadata(metadata).setRecipesKey(recipesKeyOf(stream)), key);
  }

  @Override
  protected Found unwrap(EnclaveMessage found, String bucket, String key) {
    Label label = labelOf(keys(), found, key);
    return new Found(
        label.getMetadata(),
        new StripDecoder(new RecipeBoxes(Key.of(label.getRecipesKey())), found.getSize()));
  }

  /** Makes a new label for the exact source version, since a label is bound to one name and key. */
  @Override
  protected Reply copy(SessionTransfers ofSource, ObjectRef from, SealedRequest request) {
    ClientMessage.Compose.Builder asked = request.secret().getComposeBuilder();
    EnclaveMessage source = ofSource.head(from);
    Label.Builder label = labelOf(ofSource.keys(), source, from.key()).toBuilder();
    request.with(
        encrypt(
            asked.hasMetadata() ? label.setMetadata(asked.getMetadata()) : label, asked.getKey()));
    if (!asked.getSourceVersion().isEmpty()) {
      if (!asked.getSourceVersion().equals(source.getVersion())) {
        throw new Refusal(
            Reason.PRECONDITION_FAILED, "the source is another version than the one to copy");
      }
      return super.copy(ofSource, from, request);
    }
    asked.setSourceVersion(source.getVersion());
    request
        .clear()
        .getCopyBuilder()
        .getSourceConditionsBuilder()
        .getMatchBuilder()
        .addVersions(source.getVersion());
    try {
      return super.copy(ofSource, from, request);
    } catch (Refusal refusal) {
      boolean replaced =
          refusal.reason() == Reason.PRECONDITION_FAILED
              && !ofSource.head(from).getVersion().equals(source.getVersion());
      throw replaced ? Refusal.outdated("the source was replaced during the copy") : refusal;
    }
  }

  private ByteString recipesKeyOf(ByteString stream) {
    return RecipeBoxes.keyOf(keys().current().recipeSecret(), stream);
  }

  private Metadata encrypt(Label.Builder label, String key) {
    byte[] padded = Packing.padOnly(label.build().toByteArray());
    return Metadata.newBuilder()
        .setLabel(labels(keys().current(), keys().name(), key).encrypt(Format.LABEL, padded))
        .build();
  }

  /** Tries all of the bucket's keys, since during a rotation the label may be under any. */
  private static Label labelOf(KeySet keys, EnclaveMessage found, String key) {
    for (KeySet.Entry entry : keys.keys()) {
      byte[] padded;
      try {
        padded =
            labels(entry, keys.name(), key).decrypt(Format.LABEL, found.getMetadata().getLabel());
      } catch (Refusal refusal) {
        refusal.rethrowUnless(Reason.DAMAGED);
        continue;
      }
      Label label = Format.LABEL.parse(ByteString.copyFrom(Packing.unpack(padded)), Label.parser());
      return label.getStream().isEmpty()
          ? label
          : label.toBuilder()
              .clearStream()
              .setRecipesKey(RecipeBoxes.keyOf(entry.recipeSecret(), label.getStream()))
              .build();
    }
    throw Refusal.damaged("label fails its check: it was changed, or belongs elsewhere");
  }

  private static Aead labels(KeySet.Entry entry, String bucket, String key) {
    return Key.of(entry.recipeSecret())
        .derive("label", ByteString.copyFromUtf8(bucket), ByteString.copyFromUtf8(key))
        .aead();
  }
}

package dev.hapax.sdk.transport;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.hapax.crypto.CipherWarmUp;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.sealed.ClientMessage;
import dev.hapax.protocol.sealed.EnclaveMessage;
import dev.hapax.protocol.sealed.SessionMessage;
import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.SmallObject;
import dev.hapax.sdk.trust.KeySet;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** Objects of sealed buckets: the enclave gets content and metadata as they are. */
public final class SealedTransfers extends SessionTransfers {
  public SealedTransfers(Rest rest, SessionPool sessions, KeySet keys) {
    super(rest, sessions, keys);
  }

  @Override
  public BucketMode mode() {
    return BucketMode.SEALED;
  }

  /** Tells the listener of each object that has been stored. Each must fit in one block. */
  public void putAll(String bucket, List<SmallObject> objects, Consumer<ObjectInfo> listener) {
    var _ = keys().current();
    RequestBatch batch = newBatch();
    for (SmallObject object : objects) {
      ObjectRef.requireValid(bucket, object.key());
      ByteString content = UnsafeByteOperations.unsafeWrap(object.content());
      Metadata metadata = Transfers.metadataOf(object.options());
      ClientMessage.Block.Builder block =
          ClientMessage.Block.newBuilder().setData(content).setLast(true);
      batch.add(
          SealedRequest.put(bucket, object.key(), OptionalLong.of(content.size()), object.options())
              .with(metadata),
          Optional.of(ClientMessage.newBuilder().setBlock(block).build()),
          reply -> {
            if (reply.message().getSize() == content.size()) {
              listener.accept(infoOf(object.key(), reply, metadata));
            }
          });
    }
    batch.send();
  }

  @Override
  protected Sender senderFor(EnclaveSession session, ByteString stream, int part) {
    return body -> {
      byte[] block = new byte[Limits.SEALED_BLOCK_BYTES];
      for (boolean last = false; !last; ) {
        int length = body.fill(block);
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
      return session.receive();
    };
  }

  @Override
  protected Metadata wrap(Metadata metadata, String bucket, String key, ByteString stream) {
    return metadata;
  }

  @Override
  protected Found unwrap(EnclaveMessage found, String bucket, String key) {
    return new Found(found.getMetadata(), (content, _) -> ByteBuffer.wrap(content));
  }
}

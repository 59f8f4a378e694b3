package dev.hapax.sdk.transport;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.CipherWarmUp;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.sealed.ClientMessage;
import dev.hapax.protocol.sealed.EnclaveMessage;
import dev.hapax.protocol.sealed.SessionMessage;
import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.trust.KeySet;
import java.nio.ByteBuffer;

/** Objects of sealed buckets: the enclave gets content and metadata as they are. */
public final class SealedTransfers extends SessionTransfers {
  public SealedTransfers(Rest rest, SessionPool sessions, KeySet keys) {
    super(rest, sessions, keys);
  }

  @Override
  public BucketMode mode() {
    return BucketMode.SEALED;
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

package dev.hapax.sdk.encrypted;

import com.google.protobuf.ByteString;
import dev.hapax.sdk.chunkkeys.KeyManagers;
import dev.hapax.sdk.prover.ClientProver;
import dev.hapax.sdk.transport.EnclaveSession;
import dev.hapax.sdk.transport.SessionTransfers;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Function;

/** The key managers, prover and memory that a client's client-encrypted uploads share. */
public final class ChunkEncryption implements AutoCloseable {
  private final Function<ByteString, KeyManagers> connector;
  private final ClientProver prover;
  private final Semaphore windowBytes = WindowMemory.shareOfHeap();
  private final Map<ByteString, KeyManagers> keysByZone = new ConcurrentHashMap<>();

  /** The first upload that has chunks calls the connector. Downloads need no key manager. */
  public ChunkEncryption(Function<ByteString, KeyManagers> connector, ClientProver prover) {
    this.connector = connector;
    this.prover = prover;
  }

  SessionTransfers.Sender senderFor(EnclaveSession session, RecipeBoxes boxes, int part) {
    var context =
        new EncryptedUpload.Context(
            session.counterpart(),
            () -> keysByZone.computeIfAbsent(session.counterpart().zoneId(), connector),
            boxes,
            part,
            prover.voucherFor(session));
    return body -> {
      try (var memory = new WindowMemory(windowBytes);
          var sender = new ClaimSender(session, memory)) {
        return new EncryptedUpload(context, sender, memory).send(body);
      }
    };
  }

  @Override
  public void close() {
    prover.close();
    keysByZone.values().forEach(KeyManagers::close);
  }
}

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

/** What a client's uploads to client-encrypted buckets share: key managers, prover and memory. */
public final class ChunkEncryption implements AutoCloseable {
  private final Function<ByteString, KeyManagers> connector;
  private final ClientProver prover;
  private final Semaphore windowBytes = WindowMemory.shareOfHeap();
  private final Map<ByteString, KeyManagers> keysByZone = new ConcurrentHashMap<>();

  /** The key managers are asked for by the first upload that has chunks. No download needs them. */
  public ChunkEncryption(Function<ByteString, KeyManagers> connector, ClientProver prover) {
    this.connector = connector;
    this.prover = prover;
  }

  SessionTransfers.Sender senderFor(EnclaveSession session, RecipeBoxes boxes, int part) {
    var tools =
        new EncryptedUpload.Tools(
            session.counterpart(),
            () -> keysByZone.computeIfAbsent(session.counterpart().zoneId(), connector),
            boxes,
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
  public void close() {
    prover.close();
    keysByZone.values().forEach(KeyManagers::close);
  }
}

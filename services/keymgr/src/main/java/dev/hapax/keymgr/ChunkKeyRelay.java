package dev.hapax.keymgr;

import com.google.protobuf.ByteString;
import dev.hapax.bridge.EnclaveClient;
import dev.hapax.messaging.SteadyClock;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.PrepareMasks;
import dev.hapax.protocol.calls.ServeKeys;
import dev.hapax.protocol.chunkkeys.KeyReply;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.AttestationDocuments;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands clients' requests for chunk keys to the enclave. Most batches touch no storage. */
final class ChunkKeyRelay {
  private static final Logger LOG = LoggerFactory.getLogger(ChunkKeyRelay.class);

  private final EnclaveClient enclave;
  private final Supplier<AttestationDocuments> documents;
  private final RootKeyHost root;
  private final WrappedKeys keys;
  private final ByteString ingestCredential;

  /** One preparation runs at a time and none waits, since late masks are of no use. */
  private final Semaphore preparing = new Semaphore(0);

  ChunkKeyRelay(
      EnclaveClient enclave,
      Supplier<AttestationDocuments> documents,
      RootKeyHost root,
      WrappedKeys keys,
      ByteString ingestCredential) {
    this.enclave = enclave;
    this.documents = documents;
    this.root = root;
    this.keys = keys;
    this.ingestCredential = ingestCredential;
  }

  void precomputeMasks() {
    preparing.release();
  }

  KeyReply serve(ServeKeys asked) {
    ServeKeys.Builder request = asked.toBuilder().setNowMillis(SteadyClock.millis());
    if (!asked.getRequest().hasBatch()) {
      return serveWithKeys(request);
    }
    KeyReply reply;
    try {
      reply = enclave.call(Calls.SERVE_KEYS, request.build());
    } catch (Refusal refusal) {
      refusal.rethrowUnless(Reason.KEYS_NEEDED);
      reply = serveWithKeys(request);
    }
    if (preparing.tryAcquire()) {
      Thread.ofVirtual().start(() -> prepare(asked.getRequest().getBatch().getNonce()));
    }
    return reply;
  }

  private KeyReply serveWithKeys(ServeKeys.Builder request) {
    // Another replica may have rotated the root key.
    var _ = root.revision();
    request
        .setTenant(keys.tenant(request.getTenantId()))
        .setZone(keys.zone(request.getTenant().getZoneId()))
        .setIngestCredential(ingestCredential);
    if (request.getRequest().hasGreeting()) {
      request.setDocuments(documents.get());
    }
    return root.callWithRoot(Calls.SERVE_KEYS, request.build());
  }

  private void prepare(ByteString nonce) {
    try {
      enclave.call(Calls.PREPARE_MASKS, PrepareMasks.newBuilder().setNonce(nonce).build());
    } catch (Refusal refusal) {
      LOG.debug("No masks were prepared: {}", refusal.getMessage());
    } finally {
      preparing.release();
    }
  }
}

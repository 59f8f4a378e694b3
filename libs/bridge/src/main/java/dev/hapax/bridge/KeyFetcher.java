package dev.hapax.bridge;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import dev.hapax.protocol.Call;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.AcceptedKeys;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.calls.SealedRoot;
import dev.hapax.protocol.calls.StartSession;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keymgr.KeymgrRequest;
import dev.hapax.protocol.keys.AttestationDocuments;
import java.util.OptionalLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** Relays encrypted keys from keymgr to this host's enclave whenever a call lacks them. */
public final class KeyFetcher {
  private final EnclaveClient enclave;
  private final KeymgrClient keymgr;
  private final Supplier<ByteString> clusterId;
  private final ByteString credential;
  private final Supplier<AttestationDocuments> documents;

  /** Frames decrypt only in order, so one fetch runs at a time. */
  private final ReentrantLock fetching = new ReentrantLock();

  private OptionalLong session = OptionalLong.empty();

  /** The ingest credential is empty for dedup. */
  public KeyFetcher(
      EnclaveClient enclave,
      KeymgrClient keymgr,
      Supplier<ByteString> clusterId,
      ByteString credential,
      Supplier<AttestationDocuments> documents) {
    this.enclave = enclave;
    this.keymgr = keymgr;
    this.clusterId = clusterId;
    this.credential = credential;
    this.documents = documents;
  }

  public AttestationDocuments documents() {
    return documents.get();
  }

  /** Fetches the root key for a keymgr enclave that lacks it. */
  public SealedRoot fetchRoot() {
    return fetch(KeymgrRequest.Release.newBuilder()).getRoot();
  }

  /** Fetches a zone's keys again, after a rotation of its data key. */
  public void refreshZone(ByteString zoneId) {
    refresh(KeymgrRequest.Release.newBuilder().setZoneId(zoneId));
  }

  public void refreshTenant(ByteString tenantId) {
    refresh(KeymgrRequest.Release.newBuilder().setTenantId(tenantId));
  }

  public void refreshCheckpointKeys() {
    refresh(KeymgrRequest.Release.newBuilder());
  }

  public <A extends MessageLite, R extends MessageLite> R callForCheckpoint(
      Call<A, R> call, A argument) {
    return withKeys(KeymgrRequest.Release.newBuilder(), () -> enclave.call(call, argument));
  }

  public <A extends MessageLite, R extends MessageLite> R callInZone(
      ByteString zoneId, Call<A, R> call, A argument) {
    return withKeys(
        KeymgrRequest.Release.newBuilder().setZoneId(zoneId), () -> enclave.call(call, argument));
  }

  public <A extends MessageLite, R extends MessageLite> R callAsTenant(
      ByteString tenantId, Call<A, R> call, A argument) {
    return callAsTenant(tenantId, call, argument, new byte[0]);
  }

  /** The result may lie in {@code spare}. */
  public <A extends MessageLite, R extends MessageLite> R callAsTenant(
      ByteString tenantId, Call<A, R> call, A argument, byte[] spare) {
    return withKeys(
        KeymgrRequest.Release.newBuilder().setTenantId(tenantId),
        () -> enclave.send(call, call.encode(argument), spare));
  }

  private <R> R withKeys(KeymgrRequest.Release.Builder owner, Supplier<R> call) {
    try {
      return call.get();
    } catch (Refusal refusal) {
      if (refusal.reason() != Reason.KEYS_NEEDED && refusal.reason() != Reason.NEWER_KEY) {
        throw refusal;
      }
    }
    refresh(owner);
    try {
      return call.get();
    } catch (Refusal refusal) {
      throw refusal.reason() == Reason.NEWER_KEY ? Refusal.damaged(refusal.getMessage()) : refusal;
    }
  }

  private void refresh(KeymgrRequest.Release.Builder owner) {
    fetching.lock();
    try {
      fetch(owner);
    } catch (Refusal refusal) {
      // Keymgr's refusal is about this node, so the waiting client must not take it as its own.
      Reason reason = refusal.reason() == Reason.DAMAGED ? Reason.DAMAGED : Reason.UNAVAILABLE;
      throw new Refusal(reason, "keys could not be fetched: " + refusal.getMessage(), refusal);
    } finally {
      fetching.unlock();
    }
  }

  private AcceptedKeys fetch(KeymgrRequest.Release.Builder owner) {
    if (session.isPresent()) {
      try {
        return release(owner.setSession(session.getAsLong()));
      } catch (Refusal stale) {
        // Either enclave has restarted, or a frame was lost. A new session repairs that.
        session = OptionalLong.empty();
      }
    }
    StartSession start =
        StartSession.newBuilder()
            .setClusterId(clusterId.get())
            .setIngestCredential(credential)
            .setDocuments(documents.get())
            .build();
    Frame greeting = enclave.call(Calls.START_SESSION, start);
    Frame reply = keymgr.ask(KeymgrRequest.newBuilder().setAcceptSession(greeting)).getFrame();
    Frame proof = enclave.call(Calls.CONFIRM_SESSION, reply);
    keymgr.ask(KeymgrRequest.newBuilder().setAdmitSession(proof));
    AcceptedKeys accepted = release(owner.setSession(reply.getSession()));
    session = OptionalLong.of(reply.getSession());
    return accepted;
  }

  private AcceptedKeys release(KeymgrRequest.Release.Builder owner) {
    Frame keys = keymgr.ask(KeymgrRequest.newBuilder().setRelease(owner)).getFrame();
    return enclave.call(Calls.ACCEPT_KEYS, keys);
  }
}

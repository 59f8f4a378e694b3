package dev.hapax.sdk.prover;

import com.google.protobuf.ByteString;
import dev.hapax.bridge.process.ProcessEnclave;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.encrypted.Claim;
import dev.hapax.protocol.encrypted.ProverKey;
import dev.hapax.protocol.encrypted.SavedProver;
import dev.hapax.protocol.encrypted.Vouch;
import dev.hapax.protocol.sealed.ClientMessage;
import dev.hapax.protocol.sealed.SessionMessage;
import dev.hapax.sdk.transport.EnclaveSession;
import dev.hapax.sdk.trust.AttestedPeer;
import dev.hapax.sdk.trust.ServerTrust;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Makes proofs of ownership. Its enclave is attested once, and later starts from a sealed key. */
public final class ClientProver implements AutoCloseable {
  /** Adds a proof to a claim of these ciphertexts, if the client has a prover. */
  public interface Voucher {
    void vouch(Claim.Builder claim, List<ByteString> chunks);
  }

  private final ProverLauncher launcher;
  private final ServerTrust trust;
  private final String tokenId;
  private final ReentrantLock lock = new ReentrantLock();
  private volatile @Nullable Enclave enclave;
  private SavedProver saved = SavedProver.getDefaultInstance();

  public ClientProver(ProverLauncher launcher, ServerTrust trust, String tokenId) {
    this.launcher = launcher;
    this.trust = trust;
    this.tokenId = tokenId;
  }

  /** The session must be idle, because the prover may have to enrol through it. */
  public Voucher voucherFor(EnclaveSession session) {
    AttestedPeer server = session.counterpart();
    ProverLauncher.Kind kind = launcher.kindFor(server.enclave().simulated());
    if (kind == ProverLauncher.Kind.OFF || !server.zone().getSource().getCrossTenantClaims()) {
      return (_, _) -> {};
    }
    lock.lock();
    try {
      Enclave prover = started(kind, server.enclave().measurement());
      if (!saved.getMeasurement().equals(server.enclave().measurement()) || !opensKey(prover)) {
        enrol(prover, session);
      }
      SavedProver enrolled = saved;
      return (claim, chunks) -> {
        Vouch vouch =
            Vouch.newBuilder()
                .setSealedKey(enrolled.getSealedKey())
                .setTranscript(session.transcript())
                .addAllChunks(chunks)
                .build();
        claim.setProof(Calls.VOUCH.invoke(prover, vouch).getProof()).setPass(enrolled.getPass());
      };
    } finally {
      lock.unlock();
    }
  }

  private Enclave started(ProverLauncher.Kind kind, ByteString measurement) {
    Enclave running = enclave;
    if (running == null) {
      saved =
          trust
              .pins()
              .prover(tokenId)
              .orElseGet(() ->
                  SavedProver.newBuilder().setSimulatedSealingKey(Bytes.random(Key.BYTES)).build());
      running = launcher.start(kind, measurement, saved.getSimulatedSealingKey());
      enclave = running;
    }
    return running;
  }

  /** Returns whether the sealed key still opens. A microcode update changes the sealing key. */
  private boolean opensKey(Enclave prover) {
    try {
      var _ =
          Calls.VOUCH.invoke(prover, Vouch.newBuilder().setSealedKey(saved.getSealedKey()).build());
      return true;
    } catch (Refusal refusal) {
      if (!refusal.isDamage()) {
        throw refusal;
      }
      return false;
    }
  }

  private void enrol(Enclave prover, EnclaveSession session) {
    ProverKey key =
        Calls.MAKE_PROVER_KEY.invoke(
            prover, launcher.documentsFor(prover, trust.verifier().root()));
    session.send(
        SessionMessage.newBuilder().setEnrol(true),
        ClientMessage.newBuilder().setEnrol(key.toBuilder().clearSealed()));
    saved =
        saved.toBuilder()
            .setSealedKey(key.getSealed())
            .setPass(session.receive().getPass())
            .setMeasurement(session.counterpart().enclave().measurement())
            .build();
    trust.pins().storeProver(tokenId, saved);
  }

  @Override
  public void close() {
    if (enclave instanceof ProcessEnclave process) {
      process.close();
    }
  }
}

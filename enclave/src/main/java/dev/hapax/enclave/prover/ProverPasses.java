package dev.hapax.enclave.prover;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.EvidenceVerifier;
import dev.hapax.attestation.Platform;
import dev.hapax.attestation.session.Sessions;
import dev.hapax.crypto.Signatures;
import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.enclave.client.ClientSession;
import dev.hapax.enclave.client.ClientSessions;
import dev.hapax.enclave.keys.TenantKeys;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.encrypted.Claim;
import dev.hapax.protocol.encrypted.ProverKey;
import dev.hapax.protocol.encrypted.ProverPass;

/** Ingest's side of proofs of ownership. It attests a prover once, and issues it a pass. */
public final class ProverPasses {
  private final Platform platform;
  private final ClientSessions clients;

  public ProverPasses(Platform platform, ClientSessions clients) {
    this.platform = platform;
    this.clients = clients;
  }

  public void register(Dispatcher calls) {
    calls.on(
        Calls.ENROL_PROVER,
        frame -> {
          ClientSession client = clients.of(frame);
          return Frame.newBuilder()
              .setBytes(client.enrol(frame.getBytes(), key -> issue(client.keys(), key)))
              .build();
        });
  }

  /** Returns whether the claim has a proof, and refuses a proof that is not valid. */
  public boolean proves(ClientSession client, Claim claim) {
    if (claim.getProof().isEmpty()) {
      return false;
    }
    ProverPass pass = claim.getPass();
    Refusal.forbidUnless(
        Bytes.sameSecret(tagOf(client.keys(), pass.getPublicKey()), pass.getTag())
            && Signatures.verify(
                pass.getPublicKey(),
                claim.getProof(),
                Prover.PURPOSE,
                client.transcript(),
                claim.getIds()),
        "the proof of ownership is not for these chunks, this session or this tenant");
    return true;
  }

  private ProverPass issue(TenantKeys tenant, ProverKey key) {
    Refusal.forbidUnless(
        platform.simulated() || !key.getEvidence().hasSimulated(),
        "this cluster runs in SGX, and refuses a simulated prover");
    EvidenceVerifier.Attested prover =
        platform
            .verifier()
            .verify(key.getEvidence(), Sessions.proverReportData(key.getPublicKey()));
    Refusal.forbidUnless(
        platform.simulated() || prover.measurement().equals(platform.measurement()),
        "the prover must run the cluster's build, " + Bytes.hex(platform.measurement()));
    return ProverPass.newBuilder()
        .setPublicKey(key.getPublicKey())
        .setTag(tagOf(tenant, key.getPublicKey()))
        .build();
  }

  /** The tag covers this build, so the passes of a flawed build end with that build. */
  private ByteString tagOf(TenantKeys tenant, ByteString publicKey) {
    Refusal.forbidUnless(
        tenant.zone().clientEncryption().getCrossTenantClaims(),
        "the zone has no crossTenantClaims, so it takes no proofs");
    return tenant.proverPassKey().prf().ofFields(platform.measurement(), publicKey);
  }
}

package dev.hapax.enclave.prover;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.Platform;
import dev.hapax.attestation.session.Sessions;
import dev.hapax.crypto.Aead;
import dev.hapax.crypto.Signatures;
import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.ClientEncryptionLimits;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.encrypted.ProverKey;
import dev.hapax.protocol.encrypted.Vouch;
import dev.hapax.protocol.encrypted.VouchResult;
import dev.hapax.protocol.keys.AttestationDocuments;
import dev.hapax.protocol.keys.KeyPair;

/**
 * The role that runs on a client's machine (SGXDedup's client enclave). It signs only ids that it
 * has hashed itself, so its signature shows that the client holds the chunks.
 */
public final class Prover {
  static final String PURPOSE = "ownership";

  private final Platform platform;

  public Prover(Platform platform) {
    this.platform = platform;
  }

  public void register(Dispatcher calls) {
    calls.on(Calls.MAKE_PROVER_KEY, this::makeKey);
    calls.on(Calls.VOUCH, this::vouch);
  }

  private ProverKey makeKey(AttestationDocuments documents) {
    KeyPair pair = Signatures.generate();
    return ProverKey.newBuilder()
        .setSealed(aead().encrypt(Format.PROVER_KEY, pair.toByteArray()))
        .setPublicKey(pair.getPublicKey())
        .setEvidence(
            platform.attest(
                Sessions.proverReportData(pair.getPublicKey()), documents.getCollateral()))
        .build();
  }

  private VouchResult vouch(Vouch request) {
    Refusal.require(
        request.getChunksCount() <= ClientEncryptionLimits.MAX_CLAIM_CHUNKS,
        "a claim has too many chunks");
    KeyPair pair = aead().decrypt(Format.PROVER_KEY, KeyPair.parser(), request.getSealedKey());
    ByteString ids = Bytes.join(request.getChunksList().stream().map(Bytes::sha256).toList());
    return VouchResult.newBuilder()
        .setProof(Signatures.sign(pair.getPrivateKey(), PURPOSE, request.getTranscript(), ids))
        .build();
  }

  private Aead aead() {
    return platform.sealingKey().derive("prover seal").aead();
  }
}

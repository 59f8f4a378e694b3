package dev.hapax.attestation;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.attestation.Collateral;
import dev.hapax.protocol.keys.Evidence;

/** What the machine under an enclave gives it. */
public interface Platform {
  /** Names the enclave's code. */
  ByteString measurement();

  boolean simulated();

  /** Only this code on this machine can get it. It may change with a microcode update. */
  Key sealingKey();

  /** Proof that this code vouches for 64 bytes of report data. The host fetches the collateral. */
  Evidence attest(ByteString reportData, Collateral collateral);

  /** For the evidence of other enclaves. */
  EvidenceVerifier verifier();
}

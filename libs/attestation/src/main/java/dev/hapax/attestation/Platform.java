package dev.hapax.attestation;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.attestation.Collateral;
import dev.hapax.protocol.keys.Evidence;

/** The services that an enclave gets from its machine: identity, sealing and attestation. */
public interface Platform {
  /** Returns the hash that identifies the enclave's code. */
  ByteString measurement();

  boolean simulated();

  /** Only this code on this machine can get the key. A microcode update may change it. */
  Key sealingKey();

  /** Proves that this code vouches for 64 bytes of report data. The host fetches the collateral. */
  Evidence attest(ByteString reportData, Collateral collateral);

  /** Returns the verifier for the evidence of other enclaves. */
  EvidenceVerifier verifier();
}

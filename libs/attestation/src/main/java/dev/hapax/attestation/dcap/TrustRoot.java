package dev.hapax.attestation.dcap;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;

/** The root certificate that every chain must end in, pinned by the SHA-256 of its DER form. */
public record TrustRoot(ByteString sha256) {
  public static final TrustRoot INTEL =
      new TrustRoot(
          ByteString.fromHex("44a0196b2b99f889b8e149e95b807a350e7424964399e885a7cbb8ccfab674d3"));

  public TrustRoot {
    Refusal.require(sha256.size() == 32, "a trust root is a SHA-256 hash of 32 bytes");
  }
}

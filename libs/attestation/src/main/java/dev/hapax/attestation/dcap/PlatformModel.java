package dev.hapax.attestation.dcap;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;

/**
 * All that decides which collateral a quote needs.
 *
 * @param fmspc family, model, stepping, platform type and custom SKU
 */
public record PlatformModel(ByteString fmspc, PckCa ca) {
  static final int FMSPC_BYTES = 6;

  public PlatformModel {
    Refusal.require(fmspc.size() == FMSPC_BYTES, "an FMSPC has 6 bytes");
  }

  @Override
  public String toString() {
    return "FMSPC " + Bytes.hex(fmspc) + " under the " + ca + " CA";
  }
}

package dev.hapax.attestation.collateral;

import dev.hapax.protocol.attestation.Collateral;
import java.time.Instant;

/** Collateral that was authentic and current when it arrived. */
public record FetchedCollateral(Collateral collateral, Instant expiresAt) {}

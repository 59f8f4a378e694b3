package dev.hapax.sdk;

import java.util.List;
import java.util.Optional;

/**
 * What an enclave proved in a session, with ids in hex. A simulated enclave has no TCB status.
 *
 * @param zoneSigner present if the tenant's zone is private
 */
public record Attestation(
    String clusterId,
    String measurement,
    boolean simulated,
    Optional<String> tcbStatus,
    List<String> advisories,
    String zone,
    String zoneId,
    String policy,
    Optional<String> zoneSigner) {}

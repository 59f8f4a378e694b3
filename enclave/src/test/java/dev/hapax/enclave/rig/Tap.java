package dev.hapax.enclave.rig;

import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.keys.Role;

/** Stands between a host and each of its enclaves, to watch the calls or add its own. */
public interface Tap {
  Tap NONE = (_, enclave, request) -> enclave.call(request);

  byte[] pass(Role role, Enclave enclave, byte[] request);
}

package dev.hapax.enclave;

import dev.hapax.attestation.Platform;
import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.enclave.keys.Credentials;
import dev.hapax.enclave.keys.KeyManager;
import dev.hapax.enclave.keys.KeySession;
import dev.hapax.enclave.keys.Keyring;
import dev.hapax.enclave.read.Reads;
import dev.hapax.enclave.shard.Shards;
import dev.hapax.enclave.upload.Uploads;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Description;
import dev.hapax.protocol.keys.Role;

/** The enclave's one entry point: one image, started in one of three roles. */
public final class EnclaveImage {
  private EnclaveImage() {}

  public static Enclave start(Role role, Platform platform) {
    var calls = new Dispatcher();
    Description description =
        Description.newBuilder()
            .setRole(role)
            .setMeasurement(platform.measurement())
            .setSimulated(platform.simulated())
            .build();
    calls.on(Calls.DESCRIBE, _ -> description);
    var keyring = new Keyring();
    switch (role) {
      case KEYMGR -> new KeyManager(platform).register(calls);
      case INGEST -> {
        new KeySession(platform, role, keyring).register(calls);
        new Credentials(keyring).register(calls);
        new Uploads(keyring).register(calls);
        new Reads(keyring).register(calls);
      }
      case DEDUP -> {
        new KeySession(platform, role, keyring).register(calls);
        new Shards(keyring).register(calls);
      }
      case ROLE_UNSPECIFIED, UNRECOGNIZED -> throw Refusal.invalid("an enclave needs a role");
    }
    return calls;
  }
}

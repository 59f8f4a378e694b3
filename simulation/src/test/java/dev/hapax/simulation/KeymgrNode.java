package dev.hapax.simulation;

import dev.hapax.attestation.session.OwnerKeys;
import dev.hapax.bridge.KeymgrClient;
import dev.hapax.keymgr.KeymgrService;
import dev.hapax.protocol.keymgr.KeyState;
import dev.hapax.protocol.keymgr.OwnerRequest;
import dev.hapax.protocol.keys.AttestationDocuments;
import dev.hapax.protocol.keys.Role;
import dev.hapax.simulation.world.PowerCutDisk;
import dev.hapax.simulation.world.SimulatedProcess;
import java.io.IOException;
import java.util.concurrent.locks.ReentrantLock;

/** Keymgr and its enclave, from one boot to the next. */
final class KeymgrNode {
  final SimulatedProcess process;
  final RestartableEnclave enclave;
  final KeymgrClient client;
  private final KeymgrService service;

  /** It holds a monitor while it writes, and waiting for a monitor cannot be replayed. */
  private final ReentrantLock oneAtATime = new ReentrantLock();

  KeymgrNode(Run run, PowerCutDisk disk, SimulatedBlobStore storage) throws IOException {
    process = run.scheduler.newProcess("keymgr");
    enclave = new RestartableEnclave(run, Role.KEYMGR);
    service =
        new KeymgrService(
            enclave.client,
            AttestationDocuments::getDefaultInstance,
            storage.direct(),
            disk.path("/keys"),
            RestartableEnclave.INGEST_CREDENTIAL);
    Run.check(service.state() != KeyState.LOCKED, "keymgr is locked: %s", service.whyLocked());
    client = new KeymgrClient(request -> run.callIn(process, () -> handle(request)));
  }

  void initialise() {
    client.askAsOwner(
        OwnerRequest.newBuilder().setInit(OwnerKeys.generate(1, 1).publicPart()).build());
  }

  private byte[] handle(byte[] request) {
    oneAtATime.lock();
    try {
      return service.handle(request);
    } finally {
      oneAtATime.unlock();
    }
  }
}

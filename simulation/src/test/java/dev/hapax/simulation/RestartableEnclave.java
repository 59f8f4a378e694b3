package dev.hapax.simulation;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.SimulatedPlatform;
import dev.hapax.bridge.EnclaveClient;
import dev.hapax.bridge.KeyFetcher;
import dev.hapax.bridge.KeymgrClient;
import dev.hapax.crypto.Key;
import dev.hapax.enclave.EnclaveImage;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.keys.AttestationDocuments;
import dev.hapax.protocol.keys.Role;

/** The real enclave, which can lose all its memory between two calls. */
final class RestartableEnclave {
  static final ByteString INGEST_CREDENTIAL = Bytes.sha256(ByteString.copyFromUtf8("credential"));

  private static final SimulatedPlatform PLATFORM =
      new SimulatedPlatform(
          Bytes.sha256(ByteString.copyFromUtf8("build")),
          Key.of(Bytes.sha256(ByteString.copyFromUtf8("sealing"))));

  final EnclaveClient client;
  private final Role role;
  private Enclave running;

  RestartableEnclave(Run run, Role role) {
    this.role = role;
    running = EnclaveImage.start(role, PLATFORM);
    client =
        new EnclaveClient(
            request -> {
              int call = request[Format.HEADER_BYTES];
              run.tally.countIf(call == Calls.RETAG.number(), Event.RETAGGING);
              run.tally.countIf(call == Calls.SAVE_COUNTERS.number(), Event.COUNTERS_SAVED);
              run.tally.countIf(call == Calls.LOAD_COUNTERS.number(), Event.COUNTERS_LOADED);
              return running.call(request);
            },
            run.metrics);
  }

  void restart() {
    running = EnclaveImage.start(role, PLATFORM);
  }

  KeyFetcher keyFetcher(KeymgrClient keymgr) {
    ByteString credential = role == Role.INGEST ? INGEST_CREDENTIAL : ByteString.EMPTY;
    return new KeyFetcher(
        client,
        keymgr,
        keymgr::requireClusterId,
        credential,
        AttestationDocuments::getDefaultInstance);
  }
}

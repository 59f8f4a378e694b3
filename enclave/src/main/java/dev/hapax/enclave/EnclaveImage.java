package dev.hapax.enclave;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.Platform;
import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.enclave.chunkkeys.ChunkKeys;
import dev.hapax.enclave.client.ClientSessions;
import dev.hapax.enclave.collection.Tracer;
import dev.hapax.enclave.keymgr.KeyManager;
import dev.hapax.enclave.keymgr.RootKeeper;
import dev.hapax.enclave.keys.Credentials;
import dev.hapax.enclave.keys.KeySession;
import dev.hapax.enclave.keys.Keyring;
import dev.hapax.enclave.prover.Prover;
import dev.hapax.enclave.prover.ProverPasses;
import dev.hapax.enclave.read.Reads;
import dev.hapax.enclave.recipe.NoteBoxes;
import dev.hapax.enclave.segment.Inspector;
import dev.hapax.enclave.shard.Shards;
import dev.hapax.enclave.upload.Uploads;
import dev.hapax.enclave.volume.VolumeTasks;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.attestation.Collateral;
import dev.hapax.protocol.calls.Description;
import dev.hapax.protocol.keys.Role;

/** The enclave's one entry point: one image, started in one of four roles. */
public final class EnclaveImage {
  private EnclaveImage() {}

  public static Enclave start(Role role, Platform platform) {
    var calls = new Dispatcher();
    // The report data of every session ends in a hash, so no session accepts evidence over zeros.
    ByteString nothing = Bytes.wrap(new byte[64]);
    calls.on(
        Calls.DESCRIBE,
        _ ->
            Description.newBuilder()
                .setRole(role)
                .setMeasurement(platform.measurement())
                .setSimulated(platform.simulated())
                .setEvidence(platform.attest(nothing, Collateral.getDefaultInstance()))
                .build());
    switch (role) {
      case KEYMGR -> {
        var keeper = new RootKeeper(platform);
        keeper.register(calls);
        new KeySession(platform, role, keeper::acceptFromPeer).register(calls);
        new KeyManager(platform, keeper).register(calls);
        new ChunkKeys(keeper).register(calls);
      }
      case INGEST -> {
        var keyring = new Keyring();
        var cluster = new KeySession(platform, role, keyring::add);
        var clients = new ClientSessions(keyring, cluster);
        cluster.register(calls);
        clients.register(calls);
        new Credentials(keyring).register(calls);
        var passes = new ProverPasses(platform, clients);
        passes.register(calls);
        var uploads = new Uploads(keyring, clients, passes);
        uploads.register(calls);
        new VolumeTasks(clients, uploads).register(calls);
        new Reads(keyring, clients).register(calls);

        new NoteBoxes(keyring).register(calls);
        new Tracer(keyring).register(calls);
      }
      case DEDUP -> {
        var keyring = new Keyring();
        new KeySession(platform, role, keyring::add).register(calls);
        new Shards(keyring).register(calls);
        new Inspector(keyring).register(calls);
      }
      case PROVER -> new Prover(platform).register(calls);
      case ROLE_UNSPECIFIED, UNRECOGNIZED -> throw Refusal.invalid("an enclave needs a role");
    }
    return calls;
  }
}

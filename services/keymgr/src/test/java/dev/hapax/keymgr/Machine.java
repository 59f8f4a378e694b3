package dev.hapax.keymgr;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.Platform;
import dev.hapax.attestation.SimulatedPlatform;
import dev.hapax.attestation.session.ClusterCharter;
import dev.hapax.attestation.session.OwnerKeys;
import dev.hapax.attestation.session.Sessions;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.bridge.DocumentSource;
import dev.hapax.bridge.EnclaveClient;
import dev.hapax.bridge.KeyFetcher;
import dev.hapax.bridge.KeymgrClient;
import dev.hapax.crypto.Channel;
import dev.hapax.crypto.Envelopes;
import dev.hapax.crypto.Handshake;
import dev.hapax.crypto.Key;
import dev.hapax.enclave.EnclaveImage;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.calls.CreateZone;
import dev.hapax.protocol.calls.DeriveCredential;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.calls.None;
import dev.hapax.protocol.keymgr.OwnerReply;
import dev.hapax.protocol.keymgr.OwnerRequest;
import dev.hapax.protocol.keys.Privacy;
import dev.hapax.protocol.keys.Recovery;
import dev.hapax.protocol.keys.RecoveryShare;
import dev.hapax.protocol.keys.Role;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A machine that runs keymgr: its platform, its key folder, and the service as last started. */
final class Machine {
  static final ByteString CREDENTIAL = ByteString.copyFromUtf8("ingest credential");

  final Platform platform;
  final Path folder;

  /** The numbers of the calls that its enclave has had since the service started. */
  final List<Integer> calls = new ArrayList<>();

  private final BlobStore blobs;
  private Enclave enclave;
  private KeymgrService service;

  Machine(BlobStore blobs, Path folder, ByteString build) throws IOException {
    this.blobs = blobs;
    this.folder = folder;
    platform = new SimulatedPlatform(build, Key.random());
    restart();
  }

  void restart() throws IOException {
    restartEnclave();
    var client =
        new EnclaveClient(
            request -> {
              calls.add((int) request[Format.HEADER_BYTES]);
              return enclave.call(request);
            },
            new SimpleMeterRegistry());
    calls.clear();
    service = new KeymgrService(client, papersOf(client), blobs, folder, CREDENTIAL);
  }

  void restartEnclave() {
    enclave = EnclaveImage.start(Role.KEYMGR, platform);
  }

  KeymgrService service() {
    return service;
  }

  KeymgrClient client() {
    return new KeymgrClient(service::handle);
  }

  ClusterCharter init(OwnerKeys owners) {
    return ClusterCharter.parse(
        ask(OwnerRequest.newBuilder().setInit(owners.publicPart())).getRecovery().getCharter());
  }

  OwnerReply ask(OwnerRequest.Builder request) {
    return client().askAsOwner(request.build());
  }

  RecoveryShare shareOf(OwnerKeys owners, int number) {
    Recovery recovery =
        ask(OwnerRequest.newBuilder().setStatus(None.getDefaultInstance())).getRecovery();
    byte[] value =
        Envelopes.decrypt(
            owners.shareHolders().get(number - 1).getPrivateKey(),
            recovery.getShares(number - 1).getEnvelope(),
            Bytes.sha256(recovery.getCharter()));
    return RecoveryShare.newBuilder().setNumber(number).setValue(Bytes.wrap(value)).build();
  }

  /** Returns how many more shares it takes. */
  int submit(RecoveryShare share) {
    Handshake handshake = Sessions.Kind.KEYMGR.handshake();
    Frame reply =
        ask(OwnerRequest.newBuilder()
                .setGreet(Frame.newBuilder().setBytes(Sessions.greeting(handshake))))
            .getFrame();
    Channel channel = Sessions.complete(handshake, reply.getBytes()).channel();
    Frame.Builder frame =
        reply.toBuilder().setBytes(channel.send(Format.RECOVERY_SHARE.encode(share)));
    return ask(OwnerRequest.newBuilder().setSubmitShare(frame)).getSharesNeeded();
  }

  ByteString newTenant() {
    Privacy exact = Privacy.newBuilder().setExact(Privacy.Exact.getDefaultInstance()).build();
    return client()
        .createTenant(
            client().createZone(CreateZone.newBuilder().setName("zone").setPrivacy(exact).build()));
  }

  /** Keys a fresh ingest enclave from here, and returns what only the tenant's secret can give. */
  String derivedKeyOf(ByteString tenantId) {
    var ingest =
        new EnclaveClient(EnclaveImage.start(Role.INGEST, platform), new SimpleMeterRegistry());
    return new KeyFetcher(
            ingest, client(), client()::requireClusterId, CREDENTIAL, papersOf(ingest))
        .callAsTenant(
            tenantId,
            Calls.DERIVE_CREDENTIAL,
            DeriveCredential.newBuilder().setTenantId(tenantId).build())
        .getSecretAccessKey();
  }

  private DocumentSource papersOf(EnclaveClient client) {
    return new DocumentSource(
        client,
        blobs,
        () -> {
          throw new AssertionError("a simulated enclave needs no collateral");
        });
  }
}

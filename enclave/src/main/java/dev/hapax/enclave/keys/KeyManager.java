package dev.hapax.enclave.keys;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.Platform;
import dev.hapax.crypto.Channel;
import dev.hapax.crypto.Handshake;
import dev.hapax.crypto.Sealer;
import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.enclave.call.Handles;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Cluster;
import dev.hapax.protocol.calls.CreateRoot;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.calls.ReleaseKeys;
import dev.hapax.protocol.calls.SealedRoot;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.KeyRelease;
import dev.hapax.protocol.keys.KeymgrProof;
import dev.hapax.protocol.keys.MemberProof;
import dev.hapax.protocol.keys.Role;
import dev.hapax.protocol.keys.RootSecret;
import dev.hapax.protocol.keys.TenantSecret;
import dev.hapax.protocol.keys.ZoneSecret;
import org.jspecify.annotations.Nullable;

/** The keymgr role: holds the root, and releases keys to attested enclaves by their role. */
public final class KeyManager {
  private static final int MAX_SESSIONS = 4096;

  private record Member(Channel channel, Role role) {}

  private final Platform platform;
  // Apart, so that a flood of greetings cannot push out the admitted sessions.
  private final Recent<Long, Channel> greeted = new Recent<>(MAX_SESSIONS);
  private final Recent<Long, Member> admitted = new Recent<>(MAX_SESSIONS);
  private @Nullable Root root;

  public KeyManager(Platform platform) {
    this.platform = platform;
  }

  public void register(Dispatcher calls) {
    calls.on(Calls.CREATE_ROOT, this::createRoot);
    calls.on(Calls.LOAD_ROOT, this::loadRoot);
    calls.on(Calls.CREATE_ZONE, request -> root().createZone(request));
    calls.on(Calls.CREATE_TENANT, zone -> root().createTenant(zone));
    calls.on(Calls.ACCEPT_SESSION, this::accept);
    calls.accept(Calls.ADMIT_SESSION, this::admit);
    calls.on(Calls.RELEASE_KEYS, this::release);
  }

  /** Does not put the root to use: the host does that once the result is safely stored. */
  private SealedRoot createRoot(CreateRoot request) {
    Refusal.require(request.getIngestCredentialHash().size() == 32, "a hash has 32 bytes");
    byte[] secret = Root.generate(request.getIngestCredentialHash()).toByteArray();
    return SealedRoot.newBuilder().setBox(sealer().seal(Format.SEALED_ROOT, secret)).build();
  }

  private synchronized Cluster loadRoot(SealedRoot sealed) {
    Refusal.require(root == null, "this enclave already holds a root key");
    root = new Root(sealer().open(Format.SEALED_ROOT, RootSecret.parser(), sealed.getBox()));
    return Cluster.newBuilder().setCharter(root.charter()).build();
  }

  private Frame accept(Frame greeting) {
    Root cluster = root();
    Handshake.Response response =
        SessionProofs.handshake().respond(SessionProofs.content(greeting));
    Channel channel = response.channel();
    ByteString reportData = SessionProofs.reportData(channel, Role.KEYMGR);
    KeymgrProof proof =
        KeymgrProof.newBuilder()
            .setCharter(cluster.charter())
            .setSignature(cluster.sign(reportData))
            .setEvidence(platform.attest(reportData))
            .build();
    long session = Handles.newId();
    greeted.put(session, channel);
    return SessionProofs.frame(
        session, response.reply().concat(channel.send(Format.KEYMGR_PROOF.encode(proof))));
  }

  private void admit(Frame frame) {
    Channel channel = greeted.remove(frame.getSession()).orElseThrow(KeyManager::noSession);
    MemberProof proof =
        Format.MEMBER_PROOF.decode(
            channel.receive(SessionProofs.content(frame)), MemberProof.parser());
    Role role = proof.getRole();
    Refusal.require(role == Role.INGEST || role == Role.DEDUP, "keys go to ingest and dedup only");
    SessionProofs.requireSameCode(
        platform, proof.getEvidence(), SessionProofs.reportData(channel, role));
    if (role == Role.INGEST && !root().isIngestCredential(proof.getIngestCredential())) {
      throw new Refusal(Reason.FORBIDDEN, "the ingest credential is not this cluster's");
    }
    admitted.put(frame.getSession(), new Member(channel, role));
  }

  private Frame release(ReleaseKeys request) {
    Member member = admitted.get(request.getSession()).orElseThrow(KeyManager::noSession);
    ZoneSecret.Builder zone = root().unwrapZone(request.getZone()).toBuilder();
    KeyRelease.Builder release = KeyRelease.newBuilder();
    if (member.role() == Role.INGEST) {
      release.setZone(zone.clearEpochKey());
    } else {
      release.setZone(zone.clearFingerprintKey().clearDataKeys());
    }
    if (request.hasTenant()) {
      if (member.role() != Role.INGEST) {
        throw new Refusal(Reason.FORBIDDEN, "tenant keys go to ingest only");
      }
      TenantSecret tenant = root().unwrapTenant(request.getTenant());
      Refusal.require(
          tenant.getZoneId().equals(request.getZone().getId()), "the tenant is in another zone");
      release.setTenant(tenant);
    }
    return SessionProofs.frame(
        request.getSession(), member.channel().send(Format.KEY_RELEASE.encode(release.build())));
  }

  private synchronized Root root() {
    if (root == null) {
      throw Refusal.unavailable("keymgr has not loaded its root key");
    }
    return root;
  }

  private Sealer sealer() {
    return platform.sealingKey().derive("root seal").sealer();
  }

  private static Refusal noSession() {
    return new Refusal(Reason.UNAUTHENTICATED, "keymgr has no such session");
  }
}

package dev.hapax.enclave.keymgr;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.EvidenceVerifier;
import dev.hapax.attestation.Platform;
import dev.hapax.attestation.session.Sessions;
import dev.hapax.crypto.Channel;
import dev.hapax.crypto.Handshake;
import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.enclave.call.Handles;
import dev.hapax.enclave.call.LruCache;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.calls.Greeting;
import dev.hapax.protocol.calls.ReleaseKeys;
import dev.hapax.protocol.calls.SharesNeeded;
import dev.hapax.protocol.calls.SubmitShare;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.KeyRelease;
import dev.hapax.protocol.keys.Proof;
import dev.hapax.protocol.keys.RecoveryShare;
import dev.hapax.protocol.keys.Role;
import dev.hapax.protocol.keys.TenantSecret;

/** The keymgr role: releases keys to attested enclaves, by their role. */
public final class KeyManager {
  private static final int MAX_SESSIONS = 4096;

  private record Member(Channel channel, Role role, ByteString endorsement, int termsNumber) {}

  private final Platform platform;
  private final RootKeeper keeper;

  // These sessions have their own table, so that a flood of greetings evicts no admitted one.
  private final LruCache<Long, Channel> greeted = new LruCache<>(MAX_SESSIONS);
  private final LruCache<Long, Member> admitted = new LruCache<>(MAX_SESSIONS);

  public KeyManager(Platform platform, RootKeeper keeper) {
    this.platform = platform;
    this.keeper = keeper;
  }

  public void register(Dispatcher calls) {
    calls.on(Calls.CREATE_ZONE, request -> keeper.root().createZone(request));
    calls.on(Calls.CREATE_TENANT, zone -> keeper.root().createTenant(zone));
    calls.on(Calls.REWRAP, request -> keeper.root().rewrap(request));
    calls.on(Calls.ACCEPT_SESSION, this::accept);
    calls.accept(Calls.ADMIT_SESSION, this::admit);
    calls.on(Calls.RELEASE_KEYS, this::release);
    calls.on(Calls.SUBMIT_SHARE, this::submitShare);
  }

  private Frame accept(Greeting greeting) {
    Handshake.Response response =
        Sessions.respond(Sessions.Kind.KEYMGR, greeting.getFrame().getBytes());
    Channel channel = response.channel();
    Proof.Builder proof = keeper.proveTo(channel, greeting.getDocuments());
    long session = Handles.newId();
    greeted.put(session, channel);
    return Frame.newBuilder()
        .setSession(session)
        .setBytes(Sessions.reply(response, proof.build()))
        .build();
  }

  private void admit(Frame frame) {
    Root root = keeper.root();
    Channel channel = greeted.remove(frame.getSession()).orElseThrow(KeyManager::noSession);
    Proof proof = Format.PROOF.decode(channel.receive(frame.getBytes()), Proof.parser());
    Role role = proof.getRole();
    Refusal.require(
        role == Role.INGEST || role == Role.DEDUP || role == Role.KEYMGR,
        "the enclave has no role in a cluster");
    EvidenceVerifier.Attested member =
        platform.verifier().verify(proof.getEvidence(), Sessions.joinReportData(channel, role));
    root.charter().requireSameKind(member.simulated());
    root.charter().requireNotWithdrawn(member.measurement());
    Refusal.forbidUnless(
        member.measurement().equals(platform.measurement())
            || root.charter().approves(member.measurement(), proof.getApproval()),
        "the cluster's owner has not approved the build " + Bytes.hex(member.measurement()));
    // Without SGX anyone can write evidence, and a replica gets every key that ingest gets.
    Refusal.forbidUnless(
        role == Role.DEDUP || root.isIngestCredential(proof.getIngestCredential()),
        "the ingest credential is not this cluster's");
    admitted.put(
        frame.getSession(),
        new Member(
            channel,
            role,
            root.endorse(role, proof.getMemberKey()),
            root.charter().terms().getNumber()));
  }

  private Frame release(ReleaseKeys request) {
    Root root = keeper.root();
    // After an amendment each member must be admitted again.
    Member member =
        admitted
            .get(request.getSession())
            .filter(it -> it.termsNumber() == root.charter().terms().getNumber())
            .orElseThrow(KeyManager::noSession);
    Refusal.forbidUnless(
        !request.hasTenant() || member.role() == Role.INGEST, "tenant keys go to ingest only");
    KeyRelease.Builder release = KeyRelease.newBuilder().setEndorsement(member.endorsement());
    switch (member.role()) {
      case INGEST -> {
        if (request.hasZone() || request.hasTenant()) {
          release.setZone(
              root.unwrapZone(request.getZone()).toBuilder().clearEpochKey().clearSubSecret());
        } else {
          release.addAllCheckpointKeys(root.secret().getCheckpointKeysList());
        }
      }
      case DEDUP ->
          release.setZone(
              root.unwrapZone(request.getZone()).toBuilder()
                  .clearFingerprintKey()
                  .clearSubSecret());
      case KEYMGR -> {
        if (root.secret().getAmendmentsCount() == 0) {
          release.setRoot(root.secret());
        } else {
          release.setAmendedRoot(root.secret());
        }
      }
      case PROVER, ROLE_UNSPECIFIED, UNRECOGNIZED ->
          throw new IllegalStateException("admitted without a role");
    }
    if (request.hasTenant()) {
      TenantSecret tenant = root.unwrapTenant(request.getTenant());
      Refusal.require(
          tenant.getZoneId().equals(request.getZone().getId()), "the tenant is in another zone");
      release.setTenant(tenant);
    }
    return Frame.newBuilder()
        .setSession(request.getSession())
        .setBytes(member.channel().send(Format.KEY_RELEASE.encode(release.build())))
        .build();
  }

  private SharesNeeded submitShare(SubmitShare request) {
    Channel channel =
        greeted.remove(request.getFrame().getSession()).orElseThrow(KeyManager::noSession);
    RecoveryShare share =
        Format.RECOVERY_SHARE.decode(
            channel.receive(request.getFrame().getBytes()), RecoveryShare.parser());
    return keeper.submit(request, share);
  }

  private static Refusal noSession() {
    return new Refusal(Reason.NO_SUCH_HANDLE, "keymgr has no such session; it may have restarted");
  }
}

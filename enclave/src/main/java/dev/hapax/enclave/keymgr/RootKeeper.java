package dev.hapax.enclave.keymgr;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.Platform;
import dev.hapax.attestation.session.Sessions;
import dev.hapax.crypto.Aead;
import dev.hapax.crypto.Channel;
import dev.hapax.enclave.call.Dispatcher;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.AcceptedKeys;
import dev.hapax.protocol.calls.CreateRoot;
import dev.hapax.protocol.calls.CreatedRoot;
import dev.hapax.protocol.calls.LoadedRoot;
import dev.hapax.protocol.calls.RotateRoot;
import dev.hapax.protocol.calls.SealedRoot;
import dev.hapax.protocol.calls.ServeKeys;
import dev.hapax.protocol.calls.SharesNeeded;
import dev.hapax.protocol.calls.SubmitShare;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.AttestationDocuments;
import dev.hapax.protocol.keys.CharterTerms;
import dev.hapax.protocol.keys.KeyRelease;
import dev.hapax.protocol.keys.Proof;
import dev.hapax.protocol.keys.RecoveryShare;
import dev.hapax.protocol.keys.Role;
import dev.hapax.protocol.keys.RootSecret;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Holds keymgr's root, which is made here, unsealed, recovered from shares or sent by a peer. */
public final class RootKeeper {
  private final Platform platform;
  private final RootRecovery recovery = new RootRecovery();
  private @Nullable Root root;

  public RootKeeper(Platform platform) {
    this.platform = platform;
  }

  public void register(Dispatcher calls) {
    calls.on(Calls.CREATE_ROOT, this::create);
    calls.on(Calls.LOAD_ROOT, this::load);
    calls.on(Calls.ROTATE_ROOT, this::rotate);
  }

  public AcceptedKeys acceptFromPeer(KeyRelease release) {
    install(release.hasAmendedRoot() ? release.getAmendedRoot() : release.getRoot());
    return AcceptedKeys.newBuilder().setRoot(seal(root().secret())).build();
  }

  /** Without its root, keymgr proves only its code, which is all that a share holder checks. */
  public Proof.Builder proveTo(Channel channel, AttestationDocuments documents) {
    Proof.Builder proof = Sessions.prove(platform, channel, Role.KEYMGR, documents);
    ifLoaded()
        .ifPresent(it ->
            proof
                .setCharter(it.charter().encoded())
                .addAllAmendments(it.secret().getAmendmentsList())
                .setSignature(it.signSession(channel)));
    return proof;
  }

  public ChunkSecret chunkSecretOf(ServeKeys request) {
    if (!request.hasZone()) {
      throw new Refusal(Reason.KEYS_NEEDED, "keymgr needs the tenant's and the zone's keys");
    }
    return root().chunkSecretOf(request);
  }

  public CharterTerms terms() {
    return root().charter().terms();
  }

  private synchronized Optional<Root> ifLoaded() {
    return Optional.ofNullable(root);
  }

  Root root() {
    return ifLoaded()
        .orElseThrow(() -> new Refusal(Reason.KEYS_NEEDED, "keymgr does not have its root key"));
  }

  synchronized SharesNeeded submit(SubmitShare request, RecoveryShare share) {
    Refusal.require(
        root == null || root.secret().getRevision() < request.getRecovery().getRevision(),
        "this keymgr has its root key already");
    requireHash(request.getIngestCredentialHash());
    int needed = recovery.add(request.getRecovery(), share);
    if (needed > 0) {
      return SharesNeeded.newBuilder().setCount(needed).build();
    }
    install(
        recovery.combine().toBuilder()
            .setIngestCredentialHash(request.getIngestCredentialHash())
            .build());
    return SharesNeeded.newBuilder().setRoot(seal(root().secret())).build();
  }

  /** Makes a root but does not use it. The host loads the root once it is safely stored. */
  private CreatedRoot create(CreateRoot request) {
    requireHash(request.getIngestCredentialHash());
    RootSecret secret =
        Root.generate(platform, request.getOwners(), request.getIngestCredentialHash());
    ByteString reportData = Sessions.initReportData(Bytes.sha256(secret.getCharter()));
    return CreatedRoot.newBuilder()
        .setSealed(seal(secret))
        .setRecovery(RootRecovery.split(secret))
        .setEvidence(platform.attest(reportData, request.getDocuments().getCollateral()))
        .build();
  }

  /** Makes the next root and new shares. As with {@link #create}, the host loads it later. */
  private CreatedRoot rotate(RotateRoot request) {
    RootSecret secret;
    if (request.getAmendmentsCount() > 0) {
      secret = root().amended(request.getAmendmentsList(), platform.measurement());
    } else {
      secret = request.getRetire() ? root().withOldKeysRetired() : root().rotated();
    }
    return CreatedRoot.newBuilder()
        .setSealed(seal(secret))
        .setRecovery(RootRecovery.split(secret))
        .build();
  }

  private LoadedRoot load(SealedRoot sealed) {
    RootSecret secret = aead().decrypt(Format.SEALED_ROOT, RootSecret.parser(), sealed.getBox());
    install(secret);
    return LoadedRoot.newBuilder()
        .setCharter(secret.getCharter())
        .setRevision(secret.getRevision())
        .build();
  }

  private synchronized void install(RootSecret secret) {
    var arrived = new Root(secret);
    arrived.charter().requireSameKind(platform.simulated());
    Refusal.require(
        root == null || root.charter().id().equals(arrived.charter().id()),
        "this enclave holds another cluster's root key");
    if (root == null || root.secret().getRevision() < secret.getRevision()) {
      // Former share holders know the identity key, and could make up a later root without them.
      Refusal.forbidUnless(
          root == null
              || root.charter().updatedBy(secret.getAmendmentsList()).equals(arrived.charter()),
          "that root key lacks an amendment that this enclave has seen");
      root = arrived;
    }
  }

  private SealedRoot seal(RootSecret secret) {
    return SealedRoot.newBuilder()
        .setBox(aead().encrypt(Format.SEALED_ROOT, secret.toByteArray()))
        .build();
  }

  private Aead aead() {
    return platform.sealingKey().derive("root seal").aead();
  }

  private static void requireHash(ByteString hash) {
    Refusal.require(hash.size() == 32, "a hash has 32 bytes");
  }
}

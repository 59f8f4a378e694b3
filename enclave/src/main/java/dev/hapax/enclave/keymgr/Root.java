package dev.hapax.enclave.keymgr;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import dev.hapax.attestation.Platform;
import dev.hapax.attestation.session.ClusterCharter;
import dev.hapax.crypto.Channel;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.Signatures;
import dev.hapax.enclave.keys.KeyVersions;
import dev.hapax.enclave.keys.TenantKeys;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.ClientEncryptionLimits;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.PrivacySettings;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.StorageSettings;
import dev.hapax.protocol.calls.CreateZone;
import dev.hapax.protocol.calls.Owners;
import dev.hapax.protocol.calls.Rewrap;
import dev.hapax.protocol.calls.RewrapResult;
import dev.hapax.protocol.calls.ServeKeys;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Amendment;
import dev.hapax.protocol.keys.Charter;
import dev.hapax.protocol.keys.CharterTerms;
import dev.hapax.protocol.keys.KeyPair;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.keys.Role;
import dev.hapax.protocol.keys.RootSecret;
import dev.hapax.protocol.keys.TenantSecret;
import dev.hapax.protocol.keys.WrappedKey;
import dev.hapax.protocol.keys.ZoneDescriptor;
import dev.hapax.protocol.keys.ZoneSecret;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/** The cluster's root key and identity. It makes, wraps and unwraps zone and tenant secrets. */
final class Root {
  private static final int MAX_ZONE_NAME_CHARS = 63;

  private static final List<Mode> OPEN_MODES =
      List.of(Mode.GATEWAY, Mode.SEALED, Mode.CLIENT_ENCRYPTED, Mode.VOLUME);

  /** These omit gateway buckets, through which the operator could test guesses against the zone. */
  private static final List<Mode> PRIVATE_MODES =
      List.of(Mode.SEALED, Mode.CLIENT_ENCRYPTED, Mode.VOLUME);

  private final RootSecret secret;
  private final ClusterCharter charter;
  private final KeyVersions rootKeys;

  Root(RootSecret secret) {
    this.secret = secret;
    charter = ClusterCharter.parse(secret.getCharter(), secret.getAmendmentsList());
    rootKeys = new KeyVersions("root key", secret.getRootKeysList());
    // The charter is public, so a host could put a root of its own making beside it.
    ByteString signature = Signatures.sign(secret.getIdentityKey(), "self-test");
    if (!Signatures.verify(charter.fields().getIdentityKey(), signature, "self-test")) {
      throw Refusal.damaged("the root's identity key is not the one in its charter");
    }
  }

  static RootSecret generate(Platform platform, Owners owners, ByteString ingestCredentialHash) {
    requireValidOwners(owners.getOwnerKey(), owners.getShareHoldersList(), owners.getThreshold());
    KeyPair identity = Signatures.generate();
    Charter charter =
        Charter.newBuilder()
            .setIdentityKey(identity.getPublicKey())
            .setOwnerKey(owners.getOwnerKey())
            .addAllShareHolders(owners.getShareHoldersList())
            .setThreshold(owners.getThreshold())
            .setFirstMeasurement(platform.measurement())
            .setSimulated(platform.simulated())
            .build();
    return RootSecret.newBuilder()
        .setCharter(Bytes.wrap(Format.CHARTER.encode(charter)))
        .setIdentityKey(identity.getPrivateKey())
        .addRootKeys(newKey())
        .addCheckpointKeys(newKey())
        .setIngestCredentialHash(ingestCredentialHash)
        .build();
  }

  RootSecret secret() {
    return secret;
  }

  ClusterCharter charter() {
    return charter;
  }

  ByteString signSession(Channel channel) {
    return ClusterCharter.signSession(secret.getIdentityKey(), channel, Role.KEYMGR);
  }

  ByteString endorse(Role role, ByteString memberKey) {
    return ClusterCharter.endorse(secret.getIdentityKey(), role, memberKey);
  }

  boolean isIngestCredential(ByteString credential) {
    return Bytes.sameSecret(Bytes.sha256(credential), secret.getIngestCredentialHash());
  }

  WrappedKey createZone(CreateZone request) {
    Refusal.require(request.getName().length() <= MAX_ZONE_NAME_CHARS, "the name is too long");
    ByteString signer = request.getMemberSigner();
    Refusal.require(
        signer.isEmpty() || Signatures.isPublicKey(signer),
        "the zone's signer is not an Ed25519 key");
    Refusal.require(
        !request.getSource().getCrossTenantClaims() || !request.getPrivacy().getAlwaysWrite(),
        "a zone that always writes matches no claims, so it cannot have crossTenantClaims");
    ZoneDescriptor descriptor =
        ZoneDescriptor.newBuilder()
            .setName(request.getName())
            .setNonce(Bytes.randomId())
            .setPrivacy(PrivacySettings.checked(request.getPrivacy()))
            .addAllModes(signer.isEmpty() ? OPEN_MODES : PRIVATE_MODES)
            .setMemberSigner(signer)
            .setSource(ClientEncryptionLimits.checked(request.getSource()))
            .setStorage(
                request.hasStorage()
                    ? StorageSettings.checked(request.getStorage())
                    : StorageSettings.defaults())
            .build();
    ZoneSecret zone =
        ZoneSecret.newBuilder()
            .setZoneDescriptor(Bytes.wrap(Format.ZONE_DESCRIPTOR.encode(descriptor)))
            .setFingerprintKey(newKey())
            .addDataKeys(newKey())
            .setEpochKey(newKey())
            .setExchangeKey(newKey())
            .setSubSecret(newKey())
            .build();
    return wrap(Format.ZONE_SECRET, ZoneKeys.idOf(zone), zone).build();
  }

  WrappedKey createTenant(WrappedKey zone) {
    TenantSecret tenant =
        TenantSecret.newBuilder()
            .setTenantId(Bytes.randomId())
            .setZoneId(ZoneKeys.idOf(unwrapZone(zone)))
            .setSecret(newKey())
            .addPageSecrets(newKey())
            .build();
    return wrap(Format.TENANT_SECRET, tenant.getTenantId(), tenant)
        .setZoneId(tenant.getZoneId())
        .build();
  }

  ZoneSecret unwrapZone(WrappedKey key) {
    return unwrap(Format.ZONE_SECRET, ZoneSecret.parser(), key);
  }

  TenantSecret unwrapTenant(WrappedKey key) {
    return unwrap(Format.TENANT_SECRET, TenantSecret.parser(), key);
  }

  ChunkSecret chunkSecretOf(ServeKeys request) {
    Refusal.forbidUnless(
        isIngestCredential(request.getIngestCredential()),
        "keymgr's ingest credential is not this cluster's");
    TenantSecret tenant = unwrapTenant(request.getTenant());
    ZoneSecret zone = unwrapZone(request.getZone());
    Refusal.require(
        tenant.getTenantId().equals(request.getTenantId())
            && tenant.getZoneId().equals(ZoneKeys.idOf(zone)),
        "those keys are another tenant's");
    return new ChunkSecret(
        new ZoneKeys(ZoneSecret.newBuilder().setZoneDescriptor(zone.getZoneDescriptor()).build()),
        Key.of(zone.getSubSecret()).derive("chunk secret", request.getIngestCredential()),
        mountKeyOf(tenant.getSecret()),
        mountKeyOf(zone.getSubSecret()));
  }

  /** Adds a root key. The identity stays, and so does the cluster id that clients pin. */
  RootSecret rotated() {
    return revised(rootKeys.rotated()).addCheckpointKeys(newKey()).build();
  }

  /** Applies amendments, and adds a root key that no withdrawn build or replaced holder gets. */
  RootSecret amended(List<Amendment> amendments, ByteString ownBuild) {
    ClusterCharter next = charter.updatedBy(amendments);
    CharterTerms terms = next.terms();
    if (terms.getNumber() <= charter.terms().getNumber()) {
      throw new Refusal(Reason.CONFLICT, "the amendment does not follow the cluster's latest");
    }
    requireValidOwners(terms.getOwnerKey(), terms.getShareHoldersList(), terms.getThreshold());
    Refusal.require(
        !terms.getWithdrawnBuildsList().contains(ownBuild),
        "keymgr runs that build; upgrade to an approved one first");
    return rotated().toBuilder()
        .clearAmendments()
        .addAllAmendments(next.amendments().list())
        .build();
  }

  RootSecret withOldKeysRetired() {
    return revised(rootKeys.retiredBelow(rootKeys.latest())).build();
  }

  RewrapResult rewrap(Rewrap request) {
    WrappedKey key = request.getKey();
    UnaryOperator<KeyVersions> rotate = keys -> request.getRotate() ? keys.rotated() : keys;
    if (Format.ZONE_SECRET.isKindOf(key.getBox())) {
      ZoneSecret zone = unwrapZone(key);
      KeyVersions keys =
          rotate.apply(ZoneKeys.dataKeys(zone)).retiredBelow(request.getRetireBelow());
      ZoneSecret changed = zone.toBuilder().clearDataKeys().addAllDataKeys(keys.keys()).build();
      return RewrapResult.newBuilder()
          .setKey(wrap(Format.ZONE_SECRET, key.getId(), changed))
          .setKeyVersion(keys.latest())
          .build();
    }
    Refusal.require(request.getRetireBelow() == 0, "a tenant's keys cannot be retired");
    TenantSecret tenant = unwrapTenant(key);
    KeyVersions keys = rotate.apply(TenantKeys.pageSecrets(tenant));
    TenantSecret changed =
        tenant.toBuilder().clearPageSecrets().addAllPageSecrets(keys.keys()).build();
    return RewrapResult.newBuilder()
        .setKey(wrap(Format.TENANT_SECRET, key.getId(), changed).setZoneId(tenant.getZoneId()))
        .setKeyVersion(keys.latest())
        .build();
  }

  private static void requireValidOwners(
      ByteString ownerKey, List<ByteString> holders, int threshold) {
    Refusal.require(Signatures.isPublicKey(ownerKey), "the owner's key is not an Ed25519 key");
    ClusterCharter.requireShares(threshold, holders.size());
    Refusal.require(Set.copyOf(holders).size() == holders.size(), "two shares have one holder");
  }

  private RootSecret.Builder revised(KeyVersions keys) {
    return secret.toBuilder()
        .clearRootKeys()
        .addAllRootKeys(keys.keys())
        .setRevision(secret.getRevision() + 1);
  }

  private <T> T unwrap(Format format, Parser<T> parser, WrappedKey key) {
    return format.parse(Bytes.wrap(rootKeys.decrypt(format, key.getBox(), key.getId())), parser);
  }

  private WrappedKey.Builder wrap(Format format, ByteString id, MessageLite content) {
    return WrappedKey.newBuilder()
        .setId(id)
        .setBox(rootKeys.encrypt(format, content.toByteArray(), id));
  }

  private static ByteString mountKeyOf(ByteString secret) {
    return Bytes.wrap(Key.of(secret).expand(Key.BYTES, "mount"));
  }

  private static ByteString newKey() {
    return Bytes.random(Key.BYTES);
  }
}

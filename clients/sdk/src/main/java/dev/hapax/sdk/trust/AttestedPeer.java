package dev.hapax.sdk.trust;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.EvidenceVerifier;
import dev.hapax.attestation.dcap.VerifiedQuote;
import dev.hapax.attestation.session.ClusterCharter;
import dev.hapax.attestation.session.Memberships;
import dev.hapax.attestation.session.Sessions;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.client.ClientKey;
import dev.hapax.protocol.client.Membership;
import dev.hapax.protocol.keys.KeyPair;
import dev.hapax.protocol.keys.MemberProof;
import dev.hapax.protocol.keys.Proof;
import dev.hapax.protocol.keys.Role;
import dev.hapax.protocol.keys.ZoneDescriptor;
import dev.hapax.sdk.Attestation;
import java.util.List;
import java.util.Optional;

/** A remote enclave that has passed every check, with the tenant and zone that it serves. */
public record AttestedPeer(
    ClusterCharter charter,
    EvidenceVerifier.Attested enclave,
    ByteString tenantId,
    ByteString zoneId,
    ZoneDescriptor zone) {
  /** Checks the enclave's proof, and pins the cluster if it is new. */
  public static AttestedPeer check(
      ServerTrust trust, Sessions.UnverifiedSession reached, Role role) {
    Proof proof = reached.proof();
    ClusterCharter charter = trust.latest(proof.getCharter(), proof.getAmendmentsList());
    EvidenceVerifier.Attested enclave =
        trust.check(
            charter,
            proof.getEvidence(),
            Sessions.reportData(reached.channel(), role),
            proof.getApproval(),
            () -> charter.requireMember(reached.channel(), role, proof));
    ServerTrust.requireTrusted(
        proof.getTenantId().size() == Limits.ID_BYTES,
        "the enclave does not prove which tenant it serves; upgrade the server first");
    trust.pin(charter, enclave);
    return new AttestedPeer(
        charter,
        enclave,
        Bytes.detach(proof.getTenantId()),
        Memberships.zoneId(proof.getZoneDescriptor()),
        Format.ZONE_DESCRIPTOR.decode(proof.getZoneDescriptor(), ZoneDescriptor.parser()));
  }

  public boolean isPrivate() {
    return !zone.getMemberSigner().isEmpty();
  }

  /** Proves membership of a private zone for one session. The zone's signer admits itself. */
  public MemberProof memberProof(Keystore keystore, PinnedTenant tenant, ByteString session) {
    if (!isPrivate()) {
      return MemberProof.getDefaultInstance();
    }
    ClientKey key = keystore.requireKey();
    KeyPair own = key.getSigner();
    ByteString id = Memberships.memberId(own.getPublicKey());
    if (zone.getMemberSigner().equals(own.getPublicKey())) {
      return Memberships.prove(own, Memberships.sign(own.getPrivateKey(), zoneId, id), session);
    }
    Membership membership = keystore.membership(zoneId).orElse(Membership.getDefaultInstance());
    // A membership of version 0.1.0 needs the key's secret, which no further cluster may get.
    boolean isLegacy = !membership.getKeyId().isEmpty() && !membership.getKeyId().equals(id);
    return isLegacy && tenant.mayHaveLegacyKey()
        ? MemberProof.newBuilder()
            .setMembership(membership.getSignature())
            .setSecret(key.getSecret())
            .build()
        : Memberships.prove(own, membership.getSignature(), session);
  }

  public Attestation describe() {
    return new Attestation(
        Bytes.hex(charter.id()),
        Bytes.hex(enclave.measurement()),
        enclave.simulated(),
        enclave.quote().map(quote -> quote.tcbStatus().toString()),
        enclave.quote().map(VerifiedQuote::advisoryIds).orElse(List.of()),
        zone.getName(),
        Bytes.hex(zoneId),
        Enums.dashed(zone.getPrivacy().getPolicyCase()),
        Optional.of(zone.getMemberSigner()).filter(signer -> !signer.isEmpty()).map(Bytes::hex));
  }
}

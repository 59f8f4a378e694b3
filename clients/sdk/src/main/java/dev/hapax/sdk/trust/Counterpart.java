package dev.hapax.sdk.trust;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.EvidenceVerifier;
import dev.hapax.attestation.dcap.VerifiedQuote;
import dev.hapax.attestation.session.ClusterCharter;
import dev.hapax.attestation.session.Memberships;
import dev.hapax.attestation.session.Sessions;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.client.ClientKey;
import dev.hapax.protocol.client.Membership;
import dev.hapax.protocol.keys.MemberProof;
import dev.hapax.protocol.keys.Proof;
import dev.hapax.protocol.keys.Role;
import dev.hapax.protocol.keys.ZoneDescriptor;
import dev.hapax.sdk.Attestation;
import java.util.List;
import java.util.Optional;

/** An enclave at the other end of a channel that has passed every check, and the zone it serves. */
public record Counterpart(
    ClusterCharter charter,
    EvidenceVerifier.Attested enclave,
    ByteString zoneId,
    ZoneDescriptor zone) {
  /** Pins the cluster if it is new. */
  public static Counterpart check(ServerTrust trust, Sessions.Reached reached, Role role) {
    Proof proof = reached.proof();
    ClusterCharter charter = ClusterCharter.parse(proof.getCharter());
    EvidenceVerifier.Attested enclave =
        trust.check(
            charter,
            proof.getEvidence(),
            Sessions.reportData(reached.channel(), role),
            proof.getApproval(),
            () -> charter.requireMember(reached.channel(), role, proof));
    trust.pin(charter, enclave);
    return new Counterpart(
        charter,
        enclave,
        Memberships.zoneId(proof.getZoneDescriptor()),
        Format.ZONE_DESCRIPTOR.decode(proof.getZoneDescriptor(), ZoneDescriptor.parser()));
  }

  /** What admits the profile's key, if the zone is private. Its signer admits itself. */
  public MemberProof memberProof(Keystore keystore) {
    return MemberProof.newBuilder()
        .setSecret(keystore.requireKey().getSecret())
        .setMembership(membershipOf(keystore))
        .build();
  }

  private ByteString membershipOf(Keystore keystore) {
    ClientKey key = keystore.requireKey();
    return zone.getMemberSigner().equals(key.getSigner().getPublicKey())
        ? Memberships.sign(
            key.getSigner().getPrivateKey(), zoneId, Memberships.keyId(Key.of(key.getSecret())))
        : keystore.membership(zoneId).map(Membership::getSignature).orElse(ByteString.EMPTY);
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

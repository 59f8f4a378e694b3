package dev.hapax.attestation.session;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.EvidenceVerifier;
import dev.hapax.crypto.Channel;
import dev.hapax.crypto.Signatures;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Amendment;
import dev.hapax.protocol.keys.Approval;
import dev.hapax.protocol.keys.Charter;
import dev.hapax.protocol.keys.CharterTerms;
import dev.hapax.protocol.keys.Proof;
import dev.hapax.protocol.keys.Recovery;
import dev.hapax.protocol.keys.Role;
import java.util.List;
import java.util.stream.Stream;

/**
 * A cluster's charter with its amendments, and every statement that is checked against it. Evidence
 * names code; these say that the code belongs to this cluster and that its owner wants it there.
 */
public record ClusterCharter(ByteString encoded, Charter fields, Amendments amendments) {
  private static final String APPROVAL = "build approval";
  private static final String ENDORSEMENT = "member endorsement";
  private static final String SESSION = "session proof";

  /** Parses the charter as it was first made, without amendments. */
  public static ClusterCharter parse(ByteString encoded) {
    return parse(encoded, List.of());
  }

  public static ClusterCharter parse(ByteString encoded, List<Amendment> amendments) {
    Charter fields = Format.CHARTER.decode(encoded, Charter.parser());
    return new ClusterCharter(
        encoded, fields, Amendments.check(Bytes.sha256(encoded), fields, amendments));
  }

  public static ClusterCharter of(Recovery recovery) {
    return parse(recovery.getCharter(), recovery.getAmendmentsList());
  }

  public static void requireShares(int threshold, int shares) {
    Refusal.require(
        threshold >= 1 && threshold <= shares && shares <= Limits.MAX_SHARES,
        "there are 1 to "
            + Limits.MAX_SHARES
            + " shares, and the threshold is from 1 to their number");
  }

  public ByteString id() {
    return Bytes.sha256(encoded);
  }

  public CharterTerms terms() {
    return amendments.terms();
  }

  /** Adopts the given amendments if they come after this charter's own. */
  public ClusterCharter updatedBy(List<Amendment> others) {
    if (others.equals(amendments.list())) {
      return this;
    }
    ClusterCharter other = parse(encoded, others);
    if (!other.amendments.supersede(amendments)) {
      return this;
    }
    // A host could have hidden a withdrawal from the owner who signed the newer terms.
    Stream.concat(
            terms().getWithdrawnBuildsList().stream()
                .filter(it -> !other.terms().getWithdrawnBuildsList().contains(it)),
            terms().getWithdrawnMembersList().stream()
                .filter(it -> !other.terms().getWithdrawnMembersList().contains(it))
                .map(CharterTerms.Member::getKeyId))
        .findFirst()
        .ifPresent(id -> {
          throw new Refusal(
              Reason.FORBIDDEN, "the amendment undoes a withdrawal, that of " + Bytes.hex(id));
        });
    return other;
  }

  public List<Amendment> amend(ByteString ownerPrivateKey, CharterTerms.Builder changed) {
    return amendments.followedBy(id(), ownerPrivateKey, changed);
  }

  /**
   * A share decrypts only with this context, so a host cannot hide an amendment from its holder.
   */
  public ByteString shareContext() {
    return amendments.list().isEmpty()
        ? id()
        : id().concat(Bytes.sha256(amendments.list().getLast().getTerms()));
  }

  public void requireNotWithdrawn(ByteString measurement) {
    Refusal.forbidUnless(
        !terms().getWithdrawnBuildsList().contains(measurement),
        "the cluster's owner has withdrawn the build " + Bytes.hex(measurement));
  }

  public Approval approve(ByteString ownerPrivateKey, ByteString measurement) {
    return Approval.newBuilder()
        .setMeasurement(measurement)
        .setSignature(Signatures.sign(ownerPrivateKey, APPROVAL, id(), measurement))
        .build();
  }

  public boolean approves(ByteString measurement, Approval approval) {
    return terms().getKeptBuildsList().contains(measurement)
        || Signatures.verify(
            terms().getOwnerKey(), approval.getSignature(), APPROVAL, id(), measurement);
  }

  public static ByteString endorse(ByteString identityPrivateKey, Role role, ByteString memberKey) {
    return Signatures.sign(identityPrivateKey, ENDORSEMENT, Bytes.of(role.getNumber()), memberKey);
  }

  /** Keymgr signs with the identity key. Every other role signs with its endorsed member key. */
  public static ByteString signSession(ByteString privateKey, Channel channel, Role role) {
    return Signatures.sign(privateKey, SESSION, Sessions.reportData(channel, role));
  }

  /** Refuses unless the other end of the channel holds this cluster's keys for the role. */
  public void requireMember(Channel channel, Role role, Proof proof) {
    boolean keymgr = role == Role.KEYMGR;
    ByteString signer = keymgr ? fields.getIdentityKey() : proof.getMemberKey();
    boolean endorsed =
        keymgr
            || Signatures.verify(
                fields.getIdentityKey(),
                proof.getEndorsement(),
                ENDORSEMENT,
                Bytes.of(role.getNumber()),
                signer);
    Refusal.forbidUnless(
        endorsed
            && Signatures.verify(
                signer, proof.getSignature(), SESSION, Sessions.reportData(channel, role)),
        "the enclave cannot prove that it belongs to the cluster " + Bytes.hex(id()));
  }

  /**
   * Refuses unless the enclave runs the cluster's first build or an approved one, and that has not
   * been withdrawn. A simulated measurement is only a claim, so in a simulated cluster there is
   * nothing to check.
   */
  public void requireKnownBuild(EvidenceVerifier.Attested enclave, Approval approval) {
    requireSameKind(enclave.simulated());
    ByteString measurement = enclave.measurement();
    requireNotWithdrawn(measurement);
    Refusal.forbidUnless(
        fields.getSimulated()
            || measurement.equals(fields.getFirstMeasurement())
            || approves(measurement, approval),
        "the cluster's owner has not approved the build " + Bytes.hex(measurement));
  }

  public void requireSameKind(boolean simulated) {
    Refusal.forbidUnless(
        simulated == fields.getSimulated(),
        simulated
            ? "the cluster was made in SGX, and this enclave is simulated"
            : "the cluster was made in a simulated enclave, so SGX could not make its keys secret again");
  }
}

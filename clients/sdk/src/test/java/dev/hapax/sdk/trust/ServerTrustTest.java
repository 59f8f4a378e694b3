package dev.hapax.sdk.trust;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.EvidenceVerifier;
import dev.hapax.attestation.SimulatedPlatform;
import dev.hapax.attestation.dcap.QuotePolicy;
import dev.hapax.attestation.dcap.TestCa;
import dev.hapax.attestation.session.ClusterCharter;
import dev.hapax.attestation.session.OwnerKeys;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.Signatures;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.client.ClusterPin;
import dev.hapax.protocol.keys.Amendment;
import dev.hapax.protocol.keys.Approval;
import dev.hapax.protocol.keys.Charter;
import dev.hapax.protocol.keys.Evidence;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServerTrustTest {
  private static final TestCa CA = new TestCa();
  private static final ByteString BUILD = Bytes.random(32);
  private static final ByteString REPORT_DATA = Bytes.random(64);

  private final OwnerKeys owner = OwnerKeys.generate(1, 1);
  private final ClusterCharter inSgx = charter(false);
  private String url = "http://127.0.0.1:1";

  @TempDir Path profile;

  @Test
  void aServerThatHasShownSgxIsNeverAgainAcceptedAsSimulated() {
    connect(trust(Optional.of(inSgx.id())), inSgx, quoteOf(BUILD), Approval.getDefaultInstance());
    ServerTrust later = trust(Optional.empty());
    assertThat(later.allowsSimulated()).isFalse();
    Evidence claim =
        new SimulatedPlatform(BUILD, Key.random()).attest(REPORT_DATA, CA.collateral());
    assertThatThrownBy(() -> connect(later, charter(true), claim, Approval.getDefaultInstance()))
        .hasMessageContaining("has shown real SGX before");
  }

  @Test
  void thePinHoldsAgainstAnotherClusterWithTheSameBuild() {
    connect(trust(Optional.of(inSgx.id())), inSgx, quoteOf(BUILD), Approval.getDefaultInstance());
    connect(trust(Optional.empty()), inSgx, quoteOf(BUILD), Approval.getDefaultInstance());
    assertThatThrownBy(() ->
            connect(
                trust(Optional.empty()),
                charter(false),
                quoteOf(BUILD),
                Approval.getDefaultInstance()))
        .hasMessageContaining("not the pinned one");
  }

  @Test
  void aNewBuildNeedsTheOwnersApprovalAndAPinnedMeasurementOutranksThat() {
    ByteString upgrade = Bytes.random(32);
    Approval approval = inSgx.approve(owner.owner().getPrivateKey(), upgrade);
    ServerTrust trust = trust(Optional.of(inSgx.id()));
    assertThatThrownBy(() -> connect(trust, inSgx, quoteOf(upgrade), Approval.getDefaultInstance()))
        .hasMessageContaining("has not approved");
    connect(trust, inSgx, quoteOf(upgrade), approval);

    connect(trust(Optional.empty(), BUILD), inSgx, quoteOf(BUILD), approval);
    assertThatThrownBy(() -> connect(trust, inSgx, quoteOf(upgrade), approval))
        .hasMessageContaining("HAPAX_MEASUREMENTS");
  }

  @Test
  void aWithdrawalThatTheClientHasSeenHoldsWhenTheHostHidesIt() {
    ByteString upgrade = Bytes.random(32);
    ByteString ownerKey = owner.owner().getPrivateKey();
    Approval approval = inSgx.approve(ownerKey, upgrade);
    List<Amendment> withdrawal =
        inSgx.amend(ownerKey, inSgx.terms().toBuilder().addWithdrawnBuilds(BUILD));
    ServerTrust trust = trust(Optional.of(inSgx.id()));
    connect(trust, trust.latest(inSgx.encoded(), withdrawal), quoteOf(upgrade), approval);

    ClusterCharter hidden = trust.latest(inSgx.encoded(), List.of());

    assertThatThrownBy(() -> connect(trust, hidden, quoteOf(BUILD), Approval.getDefaultInstance()))
        .hasMessageContaining("withdrawn");
    connect(trust, hidden, quoteOf(upgrade), approval);
  }

  @Test
  void anOwnerAmendsOnlyAKnownClusterAndAnotherProfileLearnsOfIt(@TempDir Path other) {
    assertThatThrownBy(() -> trust(Optional.empty()).requireKnown(inSgx))
        .hasMessageContaining("HAPAX_CLUSTER_ID");
    ServerTrust trust = trust(Optional.of(inSgx.id()));
    trust.requireKnown(inSgx);
    ClusterCharter amended =
        inSgx.updatedBy(
            inSgx.amend(
                owner.owner().getPrivateKey(),
                inSgx.terms().toBuilder().addWithdrawnBuilds(BUILD)));
    trust.pinAmendments(amended);
    Pins.importCluster(other, ClusterPin.newBuilder().setClusterId(inSgx.id()).build());

    Pins.importCluster(other, trust.pins().cluster().orElseThrow());

    assertThat(
            new Keystore(other)
                .pinsOf(URI.create(url))
                .cluster(inSgx.id())
                .orElseThrow()
                .getAmendmentsList())
        .isEqualTo(amended.amendments().list());
  }

  @Test
  void aPinnedMeasurementHoldsUnderAnotherUrl() {
    ByteString upgrade = Bytes.random(32);
    Approval approval = inSgx.approve(owner.owner().getPrivateKey(), upgrade);
    connect(trust(Optional.of(inSgx.id()), BUILD), inSgx, quoteOf(BUILD), approval);

    url = "http://localhost:1";

    assertThatThrownBy(
            () -> connect(trust(Optional.of(inSgx.id())), inSgx, quoteOf(upgrade), approval))
        .hasMessageContaining("HAPAX_MEASUREMENTS");
  }

  private static void connect(
      ServerTrust trust, ClusterCharter charter, Evidence evidence, Approval approval) {
    trust.pin(charter, trust.check(charter, evidence, REPORT_DATA, approval, () -> {}));
  }

  private ServerTrust trust(Optional<ByteString> clusterId, ByteString... measurements) {
    return new ServerTrust(
        new Keystore(profile).pinsOf(URI.create(url)),
        new EvidenceVerifier(CA.root(), QuotePolicy.DEFAULT, true),
        clusterId,
        List.of(measurements),
        _ -> {});
  }

  private static Evidence quoteOf(ByteString build) {
    ByteString quote = CA.quote().mrEnclave(build).reportData(REPORT_DATA).sign();
    return Evidence.newBuilder()
        .setDcap(Evidence.Dcap.newBuilder().setQuote(quote).setCollateral(CA.collateral()))
        .build();
  }

  private ClusterCharter charter(boolean simulated) {
    Charter charter =
        Charter.newBuilder()
            .setIdentityKey(Signatures.generate().getPublicKey())
            .setOwnerKey(owner.owner().getPublicKey())
            .setFirstMeasurement(BUILD)
            .setSimulated(simulated)
            .build();
    return ClusterCharter.parse(Bytes.wrap(Format.CHARTER.encode(charter)));
  }
}

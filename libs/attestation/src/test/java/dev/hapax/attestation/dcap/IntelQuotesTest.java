package dev.hapax.attestation.dcap;

import static dev.hapax.attestation.dcap.RefusalAssertions.assertRefused;
import static dev.hapax.protocol.failure.Reason.FORBIDDEN;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.attestation.Collateral;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class IntelQuotesTest {
  @Test
  void acceptsAProductionQuote() throws IOException {
    IntelSample sample = IntelSample.load("phala-sgx");
    VerifiedQuote quote = sample.verify();

    quote.expect(
        ByteString.fromHex("33d8736db756ed4997e04ba358d27833188f1932ff7b1d156904d3f560452fbb"),
        ByteString.copyFromUtf8("Hello, world!"));
    assertThat(quote.tcbStatus()).isEqualTo(TcbStatus.CONFIGURATION_AND_SW_HARDENING_NEEDED);
    assertThat(quote.advisoryIds()).containsExactly("INTEL-SA-00289", "INTEL-SA-00615");
    assertThat(quote.expiresAt()).isEqualTo("2025-07-19T10:01:18Z");
    assertThat(UnverifiedClaims.platformOf(sample.quote()))
        .isEqualTo(new PlatformModel(ByteString.fromHex("00a067110000"), PckCa.PROCESSOR));
  }

  @Test
  void refusesItsStatusByDefault() throws IOException {
    IntelSample sample = IntelSample.load("phala-sgx");
    QuoteVerifier verifier = new QuoteVerifier(TrustRoot.INTEL, QuotePolicy.DEFAULT);
    assertRefused(
        FORBIDDEN,
        "ConfigurationAndSWHardeningNeeded is not allowed",
        () -> verifier.verify(sample.quote(), sample.collateral(), IntelSample.TIME));
  }

  @Test
  void refusesItSixtyDaysLater() throws IOException {
    IntelSample sample = IntelSample.load("phala-sgx");
    Instant later = IntelSample.TIME.plus(Duration.ofDays(60));
    assertRefused(
        FORBIDDEN,
        "expired",
        () -> IntelSample.VERIFIER.verify(sample.quote(), sample.collateral(), later));
  }

  @Test
  void refusesItWithOneBitFlipped() throws IOException {
    IntelSample sample = IntelSample.load("phala-sgx");
    byte[] flipped = sample.quote().toByteArray();
    flipped[400] ^= 1;
    assertRefused(
        FORBIDDEN,
        "the quote has a bad signature",
        new IntelSample(Bytes.wrap(flipped), sample.collateral())::verify);
  }

  /** The debug flag is looked at after every signature, so this verdict says that they all hold. */
  @Test
  void refusesADebugEnclave() throws IOException {
    assertRefused(FORBIDDEN, "debug enclave", IntelSample.load("automata-sgx-debug")::verify);
  }

  @Test
  void refusesTdx() throws IOException {
    assertRefused(FORBIDDEN, "wrong kind of enclave", IntelSample.load("phala-tdx")::verify);
  }

  /** The only genuine sample of a version 4 proof, and of the Platform CA, is the TDX one. */
  @Test
  void readsTheProofOfAVersion4Quote() throws IOException {
    byte[] tdx = IntelSample.load("phala-tdx").quote().toByteArray();
    tdx[4] = 0;
    ByteString relabelled = Bytes.wrap(tdx);
    Quote quote =
        Quote.parse(relabelled.substring(0, 48 + 384).concat(relabelled.substring(48 + 584)));
    PckChain pck = PckChain.parse(quote.pckChain());

    pck.chain().check(TrustRoot.INTEL, IntelSample.TIME);
    assertThat(pck.platform().ca()).isEqualTo(PckCa.PLATFORM);
    assertThat(
            pck.chain()
                .leaf()
                .key()
                .verifiesPlain(quote.qeReport().bytes(), quote.qeReportSignature()))
        .isTrue();
  }

  @Test
  void readsThePlatformCasRevocations() throws IOException {
    Collateral collateral = IntelSample.load("phala-tdx").collateral();
    SgxCertificate ca =
        CertificateChain.parse(
                collateral.getPckCrlIssuerChain(),
                "the chain",
                CertificateKind.PCK_CA,
                CertificateKind.ROOT)
            .leaf();
    assertThat(
            RevocationList.verify(collateral.getPckCrl(), ca, IntelSample.TIME, "the CRL")
                .serialNumbers())
        .isNotEmpty();
  }
}

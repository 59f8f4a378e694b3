package dev.hapax.attestation.dcap;

import static dev.hapax.attestation.dcap.RefusalAssertions.assertRefused;
import static dev.hapax.protocol.failure.Reason.FORBIDDEN;
import static dev.hapax.protocol.failure.Reason.INVALID;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import java.time.Instant;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What is accepted, and what the result says. */
class QuoteVerifierTest {
  private static final Instant NOW = Instant.parse("2026-03-01T00:00:00Z");
  private static final QuotePolicy LENIENT =
      new QuotePolicy(EnumSet.complementOf(EnumSet.of(TcbStatus.REVOKED)), 0);

  private final TestCa ca = new TestCa("verifier", NOW);
  private final ByteString measurement = Bytes.random(32);
  private final ByteString data = Bytes.random(64);

  @ParameterizedTest
  @CsvSource({"3, PROCESSOR", "3, PLATFORM", "4, PROCESSOR", "4, PLATFORM"})
  void reportsWhatTheQuoteSays(int version, PckCa kind) {
    TestCa machine = ca.on(new PlatformModel(Bytes.random(6), kind));
    ByteString signer = Bytes.random(32);
    TestQuote quote =
        machine
            .quote()
            .mrEnclave(measurement)
            .mrSigner(signer)
            .productId(40_000)
            .svn(258)
            .reportData(data);
    quote.version = version;

    assertThat(ca.verifier().verify(quote.sign(), machine.collateral(), NOW))
        .isEqualTo(
            new VerifiedQuote(
                measurement,
                signer,
                40_000,
                258,
                data,
                TcbStatus.UP_TO_DATE,
                List.of(),
                NOW.plus(TestCa.COLLATERAL_LIFETIME)));
    assertThat(UnverifiedClaims.platformOf(quote.sign())).isEqualTo(machine.platform());
  }

  @Test
  void readsAnUnverifiedMeasurement() {
    TestQuote quote = ca.quote().mrEnclave(measurement).debug(true);

    assertThat(UnverifiedClaims.mrEnclaveOfReport(quote.localReport())).isEqualTo(measurement);
    assertThat(UnverifiedClaims.mrEnclaveOfReport(quote.report.encode())).isEqualTo(measurement);
    assertRefused(INVALID, "432 bytes", () -> UnverifiedClaims.mrEnclaveOfReport(quote.sign()));
  }

  @Test
  void expectsAMeasurementAndAllOfTheReportData() {
    VerifiedQuote quote = verify(ca.quote().mrEnclave(measurement).reportData(data), LENIENT);
    quote.expect(measurement, data);
    assertRefused(FORBIDDEN, "measurement", () -> quote.expect(Bytes.random(32), data));
    assertRefused(FORBIDDEN, "report data", () -> quote.expect(measurement, Bytes.random(64)));
    assertRefused(FORBIDDEN, "report data", () -> quote.expect(measurement, data.substring(0, 32)));
    assertRefused(INVALID, "1 to 64 bytes", () -> quote.expect(measurement, data.concat(data)));
    assertRefused(INVALID, "1 to 64 bytes", () -> quote.expect(measurement, ByteString.EMPTY));
  }

  @ParameterizedTest
  @EnumSource(TcbStatus.class)
  void allowsTwoStatusesByDefault(TcbStatus status) {
    TestQuote quote = ca.quote().status(status);
    if (status == TcbStatus.UP_TO_DATE || status == TcbStatus.SW_HARDENING_NEEDED) {
      assertThat(verify(quote, QuotePolicy.DEFAULT).tcbStatus()).isEqualTo(status);
    } else {
      assertRefused(
          FORBIDDEN,
          status + " is not allowed; advisories: [TEST-SA-" + status + "]",
          () -> verify(quote, QuotePolicy.DEFAULT));
    }
  }

  @ParameterizedTest
  @EnumSource(names = "REVOKED", mode = EnumSource.Mode.EXCLUDE)
  void allowsAnyOtherStatusOnRequest(TcbStatus status) {
    assertThat(verify(ca.quote().status(status), new QuotePolicy(Set.of(status), 0)).tcbStatus())
        .isEqualTo(status);
  }

  @Test
  void refusesSenselessSettings() {
    assertRefused(INVALID, "never be allowed", () -> new QuotePolicy(Set.of(TcbStatus.REVOKED), 0));
    assertRefused(INVALID, "at least one", () -> new QuotePolicy(Set.of(), 0));
    assertRefused(
        INVALID, "negative", () -> new QuotePolicy(QuotePolicy.DEFAULT.allowedStatuses(), -1));
    assertRefused(INVALID, "32 bytes", () -> new TrustRoot(Bytes.random(20)));
    assertRefused(INVALID, "6 bytes", () -> new PlatformModel(Bytes.random(5), PckCa.PLATFORM));
  }

  @ParameterizedTest
  @CsvSource({
    "UP_TO_DATE, OUT_OF_DATE",
    "SW_HARDENING_NEEDED, OUT_OF_DATE",
    "OUT_OF_DATE, OUT_OF_DATE",
    "CONFIGURATION_NEEDED, OUT_OF_DATE_CONFIGURATION_NEEDED",
    "CONFIGURATION_AND_SW_HARDENING_NEEDED, OUT_OF_DATE_CONFIGURATION_NEEDED",
    "OUT_OF_DATE_CONFIGURATION_NEEDED, OUT_OF_DATE_CONFIGURATION_NEEDED"
  })
  void anOldQuotingEnclaveLowersTheStatus(TcbStatus platform, TcbStatus combined) {
    TestQuote quote = ca.quote().status(platform);
    quote.qeReport.svn--;
    VerifiedQuote verified = verify(quote, LENIENT);
    assertThat(verified.tcbStatus()).isEqualTo(combined);
    assertThat(verified.advisoryIds())
        .contains("TEST-QE-OutOfDate")
        .hasSize(platform == TcbStatus.UP_TO_DATE ? 1 : 2);
  }

  @ParameterizedTest
  @CsvSource({"UP_TO_DATE, REVOKED", "REVOKED, OUT_OF_DATE"})
  void revokedOutranksEverything(TcbStatus platform, TcbStatus quotingEnclave) {
    TestQuote quote = ca.quote().status(platform);
    quote.qeReport.svn = TestCa.svnOf(quotingEnclave);
    assertRefused(FORBIDDEN, "Revoked is not allowed", () -> verify(quote, LENIENT));
  }

  @Test
  void oneLowSvnDecidesTheLevel() {
    for (int low = 0; low <= 16; low++) {
      TestQuote quote = ca.quote();
      Arrays.fill(quote.componentSvns, 255);
      if (low < 16) {
        quote.componentSvns[low] = quote.pceSvn - 1;
      } else {
        quote.pceSvn--;
      }
      assertThat(verify(quote, LENIENT).tcbStatus())
          .as("SVN %s", low)
          .isEqualTo(TcbStatus.SW_HARDENING_NEEDED);
    }
  }

  @Test
  void theHighestLevelCountsWhereverItIsListed() {
    CollateralDraft collateral = ca.collateralDraft();
    collateral.tcbInfo.replace("svn':" + TestCa.svnOf(TcbStatus.UP_TO_DATE), "svn':1");
    assertThat(ca.verifier().verify(ca.quote().sign(), collateral.sign(), NOW).tcbStatus())
        .isEqualTo(TcbStatus.SW_HARDENING_NEEDED);
  }

  @Test
  void demandsTheMinimumEvaluationNumberOfBothDocuments() {
    QuoteVerifier verifier =
        new QuoteVerifier(
            ca.root(),
            new QuotePolicy(QuotePolicy.DEFAULT.allowedStatuses(), TestCa.EVALUATION_NUMBER));
    ByteString quote = ca.quote().sign();
    verifier.verify(quote, ca.collateral(), NOW);
    for (Function<CollateralDraft, DocumentDraft> document :
        List.<Function<CollateralDraft, DocumentDraft>>of(c -> c.tcbInfo, c -> c.qeIdentity)) {
      CollateralDraft collateral = ca.collateralDraft();
      document.apply(collateral).evaluationNumber--;
      assertRefused(
          FORBIDDEN,
          "16, below the minimum of 17",
          () -> verifier.verify(quote, collateral.sign(), NOW));
    }
  }

  @Test
  void expiresWithItsFirstPart() {
    Instant soon = NOW.plusSeconds(60);
    List<Consumer<Scenario>> parts =
        List.of(
            s -> s.quote.pck.notAfter = soon,
            s -> s.quote.pckCa.notAfter = soon,
            s -> s.collateral.pckCa.notAfter = soon,
            s -> s.collateral.rootCrl.nextUpdate = soon,
            s -> s.collateral.pckCrl.nextUpdate = soon,
            s -> s.collateral.tcbInfo.nextUpdate = soon,
            s -> s.collateral.tcbInfo.signer.notAfter = soon,
            s -> s.collateral.qeIdentity.nextUpdate = soon,
            s -> s.collateral.qeIdentity.signer.notAfter = soon);
    for (Consumer<Scenario> part : parts) {
      Scenario scenario = new Scenario(ca);
      part.accept(scenario);
      assertThat(scenario.verify(soon.minusNanos(1)).expiresAt()).isEqualTo(soon);
      assertRefused(FORBIDDEN, "expired at " + soon, () -> scenario.verify(soon));
    }
  }

  @Test
  void toleratesAClockThatIsFiveMinutesBehind() {
    Scenario scenario = new Scenario(ca);
    scenario.verify(NOW.minusSeconds(300));
    assertRefused(FORBIDDEN, "not valid before", () -> scenario.verify(NOW.minusSeconds(301)));
    assertRefused(FORBIDDEN, "not valid before", () -> scenario.verify(Instant.MIN));
    assertRefused(FORBIDDEN, "expired", () -> scenario.verify(Instant.MAX));
  }

  @Test
  void toleratesZeroPaddingUnknownFieldsAndMaskedBits() {
    Scenario scenario = new Scenario(ca);
    scenario.signedQuote = quote -> quote.concat(Bytes.wrap(new byte[70]));
    scenario.collateral.tcbInfo.replace("'tcbType':0", "'tcbType':0, 'future':[null,1.5,true,{}]");
    scenario.collateral.qeIdentity.replace("'FFFFFFFF'", "'FEFFFFFF'");
    scenario.quote.qeReport.miscSelect = 1;
    assertThat(scenario.verify(NOW).tcbStatus()).isEqualTo(TcbStatus.UP_TO_DATE);
  }

  private VerifiedQuote verify(TestQuote quote, QuotePolicy policy) {
    return new QuoteVerifier(ca.root(), policy).verify(quote.sign(), ca.collateral(), NOW);
  }
}

package dev.hapax.attestation.collateral;

import static dev.hapax.attestation.dcap.RefusalAssertions.assertRefused;
import static dev.hapax.protocol.failure.Reason.INVALID;
import static dev.hapax.protocol.failure.Reason.UNAVAILABLE;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.dcap.PckCa;
import dev.hapax.attestation.dcap.PlatformModel;
import dev.hapax.attestation.dcap.TestCa;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.attestation.SignedJson;
import java.net.http.HttpClient;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CollateralClientTest {
  private static final Instant NOW = Instant.parse("2026-03-01T00:00:00Z");

  private final TestCa ca = new TestCa("client", NOW);
  private final MockCollateralServer server = MockCollateralServer.serving(ca);

  @AfterEach
  void stop() {
    server.close();
  }

  @ParameterizedTest
  @CsvSource({"PCS, PROCESSOR", "PCS, PLATFORM", "PCCS, PROCESSOR", "PCCS, PLATFORM"})
  void fetchesFromEitherService(MockCollateralServer.Flavor flavor, PckCa kind) {
    TestCa machine = ca.on(new PlatformModel(Bytes.random(6), kind));
    try (MockCollateralServer service = new MockCollateralServer(flavor)) {
      service.serve(machine.platform(), machine.collateral());
      assertThat(new CollateralClient(service.service(), ca.root()).fetch(machine.platform(), NOW))
          .isEqualTo(
              new FetchedCollateral(machine.collateral(), NOW.plus(TestCa.COLLATERAL_LIFETIME)));
    }
  }

  @Test
  void readsACrlInAnyEncoding() {
    server.edit("pckcrl", reply -> reply.withBody(MockCollateralServer.pem(reply.body())));
    assertFetches();
    server.edit(
        "pckcrl",
        reply -> reply.withBody(MockCollateralServer.hex(reply.body()).concat(text("\n"))));
    assertFetches();
  }

  @Test
  void readsTheOlderHeaderAndUnescapedPlusSigns() {
    server.edit(
        "tcb",
        reply -> {
          String chain = reply.headers().get("TCB-Info-Issuer-Chain");
          assertThat(chain).contains("%2B");
          return new MockCollateralServer.Reply(
              200, Map.of("SGX-TCB-Info-Issuer-Chain", chain.replace("%2B", "+")), reply.body());
        });
    assertFetches();
  }

  @Test
  void cutsTheSignedBytesOutOfAnyEnvelope() {
    SignedJson signed = ca.collateral().getTcbInfo();
    String envelope =
        "{ \"é\": {\"tcbInfo\": {}},\n \"signature\": \"%s\", \"tcbInfo\" : %s }"
            .formatted(Bytes.hex(signed.getSignature()), signed.getBody().toStringUtf8());
    server.edit("tcb", reply -> reply.withBody(text(envelope)));
    assertFetches();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tcb       | <html>                         | malformed JSON
          tcb       | {"tcbInfo":{"a":               | malformed JSON
          tcb       | {"tcbInfo":{},"signature":"x"} | malformed JSON
          tcb       | {"tcbInfo":1,"signature":"00"} | no signed tcbInfo
          identity  | []                             | no signed enclaveIdentity
          identity  | ''                             | no signed enclaveIdentity
          pckcrl    | <html>                         | not DER, PEM or hex
          rootcacrl | -----BEGIN X509 CRL-----       | not DER, PEM or hex
          rootcacrl | 3000                           | the root CRL is malformed
          """)
  void namesABadBody(String path, String body, String cause) {
    server.edit(path, reply -> reply.withBody(text(body)));
    assertUnavailable(cause);
  }

  @Test
  void namesABadHeader() {
    server.edit("pckcrl", reply -> new MockCollateralServer.Reply(200, Map.of(), reply.body()));
    assertUnavailable("no SGX-PCK-CRL-Issuer-Chain header");
    server.edit(
        "pckcrl",
        reply ->
            new MockCollateralServer.Reply(
                200, Map.of("SGX-PCK-CRL-Issuer-Chain", "%z"), reply.body()));
    assertUnavailable("a malformed SGX-PCK-CRL-Issuer-Chain header");
  }

  @Test
  void namesTheUrlAndStatus() {
    server.failWith(503);
    assertUnavailable(server.url() + "tcb?fmspc=00906ED50000 answered with status 503");
    server.failWith(404);
    assertUnavailable("does not have this collateral");
  }

  @Test
  void followsNoRedirect() {
    server.edit(
        "tcb",
        reply ->
            new MockCollateralServer.Reply(
                302, Map.of("Location", server.url() + "elsewhere"), text("")));
    assertUnavailable("status 302");
    assertThat(server.requests()).hasSize(1);
  }

  @Test
  void refusesCollateralThatNoVerifierWouldTake() {
    server.serve(ca.platform(), new TestCa("other", NOW).collateral());
    assertUnavailable("does not end in the trusted root");
    server.serve(ca.platform(), ca.at(NOW.minus(Duration.ofDays(31))).collateral());
    assertUnavailable("expired");
    server.serve(
        ca.platform(),
        ca.on(new PlatformModel(ByteString.fromHex("000000000001"), PckCa.PROCESSOR)).collateral());
    assertUnavailable("it is for FMSPC 000000000001");
  }

  @Test
  void limitsTheSizeOfAReply() {
    server.edit(
        "tcb",
        reply ->
            reply.withBody(
                reply.body().concat(text(" ".repeat(CollateralClient.MAX_REPLY_BYTES)))));
    assertUnavailable(Integer.toString(CollateralClient.MAX_REPLY_BYTES));
  }

  @Test
  void givesUpOnABodyThatNeverComes() {
    server.stall();
    try (HttpClient http = HttpClient.newHttpClient()) {
      CollateralClient client =
          new CollateralClient(server.service(), ca.root(), http, Duration.ofMillis(300));
      assertRefused(
          UNAVAILABLE, "did not answer within 300 ms", () -> client.fetch(ca.platform(), NOW));
    }
  }

  @Test
  void refusesATimeOutOfZero() {
    try (HttpClient http = HttpClient.newHttpClient()) {
      assertRefused(
          INVALID,
          "must be positive",
          () -> new CollateralClient(server.service(), ca.root(), http, Duration.ZERO));
    }
  }

  @Test
  void namesAServiceThatIsDown() {
    server.close();
    assertUnavailable("cannot fetch " + server.url());
  }

  private void assertFetches() {
    assertThat(fetch().collateral()).isEqualTo(ca.collateral());
  }

  private void assertUnavailable(String cause) {
    assertRefused(UNAVAILABLE, cause, this::fetch);
  }

  private FetchedCollateral fetch() {
    return new CollateralClient(server.service(), ca.root()).fetch(ca.platform(), NOW);
  }

  private static ByteString text(String text) {
    return ByteString.copyFromUtf8(text);
  }
}

package dev.hapax.attestation.dcap;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.attestation.Collateral;
import dev.hapax.protocol.attestation.SignedJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Set;

/** A quote that Intel's keys signed, with its collateral. These are kept outside the project. */
record IntelSample(ByteString quote, Collateral collateral) {
  static final Instant TIME = Instant.parse("2025-06-20T12:00:00Z");
  static final QuoteVerifier VERIFIER =
      new QuoteVerifier(
          TrustRoot.INTEL,
          new QuotePolicy(
              Set.of(
                  TcbStatus.UP_TO_DATE,
                  TcbStatus.SW_HARDENING_NEEDED,
                  TcbStatus.CONFIGURATION_AND_SW_HARDENING_NEEDED),
              0));

  /** Skips the calling test where the folder is absent. */
  static IntelSample load(String name) throws IOException {
    // Tests run in the module's folder, two levels below the repository's root.
    String fallback = System.getenv().getOrDefault("HAPAX_TEST_QUOTES", "../../../shared/quotes");
    Path folder = Path.of(System.getProperty("hapax.test.quotes", fallback), name);
    assumeTrue(
        Files.isDirectory(folder),
        "no Intel-signed quote in " + folder + "; set HAPAX_TEST_QUOTES");
    JsonObject json =
        JsonObject.parse(Bytes.wrap(Files.readAllBytes(folder.resolve("collateral.json"))), name);
    return new IntelSample(
        Bytes.wrap(Files.readAllBytes(folder.resolve("quote.bin"))),
        Collateral.newBuilder()
            .setRootCrl(ByteString.fromHex(json.string("root_ca_crl")))
            .setPckCrl(ByteString.fromHex(json.string("pck_crl")))
            .setPckCrlIssuerChain(ByteString.copyFromUtf8(json.string("pck_crl_issuer_chain")))
            .setTcbInfo(signed(json, "tcb_info"))
            .setQeIdentity(signed(json, "qe_identity"))
            .build());
  }

  private static SignedJson signed(JsonObject json, String name) {
    return SignedJson.newBuilder()
        .setBody(ByteString.copyFromUtf8(json.string(name)))
        .setSignature(ByteString.fromHex(json.string(name + "_signature")))
        .setIssuerChain(ByteString.copyFromUtf8(json.string(name + "_issuer_chain")))
        .build();
  }

  VerifiedQuote verify() {
    return VERIFIER.verify(quote, collateral, TIME);
  }
}

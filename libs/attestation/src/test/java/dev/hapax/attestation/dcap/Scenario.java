package dev.hapax.attestation.dcap;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.attestation.Collateral;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** A quote and collateral that pass until a test spoils them, before or after they are signed. */
final class Scenario {
  final TestQuote quote;
  final CollateralDraft collateral;
  TrustRoot root;
  UnaryOperator<ByteString> signedQuote = UnaryOperator.identity();
  UnaryOperator<Collateral.Builder> signedCollateral = UnaryOperator.identity();

  Scenario(TestCa ca) {
    quote = ca.quote();
    collateral = ca.collateralDraft();
    root = ca.root();
  }

  /** Changes the root everywhere, and trusts the result. */
  void changeRoot(Consumer<CertificateDraft> change) {
    List.of(quote.root, collateral.root, collateral.tcbInfo.root, collateral.qeIdentity.root)
        .forEach(change);
    root = new TrustRoot(Bytes.sha256(quote.root.sign()));
  }

  VerifiedQuote verify(Instant now) {
    return new QuoteVerifier(root, QuotePolicy.DEFAULT)
        .verify(
            signedQuote.apply(quote.sign()),
            signedCollateral.apply(collateral.sign().toBuilder()).build(),
            now);
  }
}

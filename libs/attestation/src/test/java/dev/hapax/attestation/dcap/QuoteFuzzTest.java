package dev.hapax.attestation.dcap;

import static dev.hapax.attestation.dcap.RefusalAssertions.assertRefused;
import static dev.hapax.protocol.failure.Reason.FORBIDDEN;
import static dev.hapax.protocol.failure.Reason.INVALID;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.attestation.Collateral;
import dev.hapax.protocol.attestation.SignedJson;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Damaged input is refused cleanly, or the damage was to bytes that nothing signs or reads. */
class QuoteFuzzTest {
  private static final long SEED = Long.getLong("hapax.fuzz.seed", 1);
  private static final int ROUNDS = Integer.getInteger("hapax.fuzz.rounds", 300);
  private static final Instant NOW = IntelSample.TIME;

  /** In a version 3 quote, all before the PEM chain is signed, or is a signature or a length. */
  private static final int PROTECTED_BYTES = 1052;

  private final Random random = new Random(SEED);
  private final TestCa ca = new TestCa("fuzz", NOW);

  @Test
  void testCaQuote() {
    fuzz(ca.verifier(), ca.quote().sign(), ca.collateral());
  }

  @Test
  void intelQuote() throws IOException {
    IntelSample sample = IntelSample.load("phala-sgx");
    fuzz(IntelSample.VERIFIER, sample.quote(), sample.collateral());
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 4})
  void everyTruncationIsInvalid(int version) {
    TestQuote draft = ca.quote();
    draft.version = version;
    ByteString quote = draft.sign();
    for (int length = 0; length < quote.size(); length++) {
      ByteString prefix = quote.substring(0, length);
      assertRefused(INVALID, "the quote is", () -> UnverifiedClaims.platformOf(prefix));
    }
  }

  @Test
  void everyProtectedByteCounts() {
    QuoteVerifier verifier = ca.verifier();
    Collateral collateral = ca.collateral();
    ByteString quote = ca.quote().sign();
    for (int i = 0; i < PROTECTED_BYTES; i++) {
      byte[] flipped = quote.toByteArray();
      flipped[i] ^= (byte) (1 << random.nextInt(8));
      assertThat(outcome(i, () -> verifier.verify(Bytes.wrap(flipped), collateral, NOW)))
          .as("seed %s, byte %s", SEED, i)
          .isEmpty();
    }
  }

  /** Signatures stop random damage early, so here it is done before the signing. */
  @Test
  void signedNonsense() {
    QuoteVerifier verifier = ca.verifier();
    ByteString quote = ca.quote().sign();
    Collateral sound = ca.collateral();
    for (int round = 0; round < ROUNDS / 2; round++) {
      Collateral.Builder collateral = sound.toBuilder();
      SignedJson.Builder document =
          random.nextBoolean() ? collateral.getTcbInfoBuilder() : collateral.getQeIdentityBuilder();
      document
          .setBody(mutate(document.getBody()))
          .setSignature(ca.key("tcb").signPlain(document.getBody()));
      outcome(round, () -> verifier.verify(quote, collateral.build(), NOW));
    }
  }

  private void fuzz(QuoteVerifier verifier, ByteString quote, Collateral collateral) {
    VerifiedQuote original = verifier.verify(quote, collateral, NOW);
    for (int round = 0; round < ROUNDS; round++) {
      ByteString damagedQuote = random.nextBoolean() ? mutate(quote) : withDamagedChain(quote);
      outcome(round, () -> UnverifiedClaims.platformOf(damagedQuote));
      Optional<VerifiedQuote> ofQuote =
          outcome(round, () -> verifier.verify(damagedQuote, collateral, NOW));
      if (ofQuote.isPresent()) {
        assertThat(ofQuote).as("seed %s, round %s", SEED, round).contains(original);
        assertThat(damagedQuote.startsWith(quote.substring(0, PROTECTED_BYTES)))
            .as("seed %s, round %s", SEED, round)
            .isTrue();
      }

      Collateral damaged = mutate(collateral);
      Optional<VerifiedQuote> ofCollateral =
          outcome(round, () -> verifier.verify(quote, damaged, NOW));
      if (ofCollateral.isPresent()) {
        assertThat(ofCollateral).as("seed %s, round %s", SEED, round).contains(original);
        assertThat(withoutPem(damaged))
            .as("seed %s, round %s", SEED, round)
            .isEqualTo(withoutPem(collateral));
      }
    }
  }

  private static <T> Optional<T> outcome(int round, Supplier<T> call) {
    try {
      return Optional.of(call.get());
    } catch (Refusal refusal) {
      assertThat(refusal.reason()).as("seed %s, round %s", SEED, round).isIn(INVALID, FORBIDDEN);
      return Optional.empty();
    } catch (RuntimeException | StackOverflowError | OutOfMemoryError e) {
      throw new AssertionError("seed " + SEED + ", round " + round, e);
    }
  }

  private static Collateral withoutPem(Collateral collateral) {
    Collateral.Builder rest = collateral.toBuilder().clearPckCrlIssuerChain();
    rest.getTcbInfoBuilder().clearIssuerChain();
    rest.getQeIdentityBuilder().clearIssuerChain();
    return rest.build();
  }

  private Collateral mutate(Collateral collateral) {
    Collateral.Builder damaged = collateral.toBuilder();
    SignedJson.Builder document =
        random.nextBoolean() ? damaged.getTcbInfoBuilder() : damaged.getQeIdentityBuilder();
    switch (random.nextInt(6)) {
      case 0 -> damaged.setRootCrl(mutate(damaged.getRootCrl()));
      case 1 -> damaged.setPckCrl(mutate(damaged.getPckCrl()));
      case 2 -> damaged.setPckCrlIssuerChain(mutate(damaged.getPckCrlIssuerChain()));
      case 3 -> document.setBody(mutate(document.getBody()));
      case 4 -> document.setSignature(mutate(document.getSignature()));
      default -> document.setIssuerChain(mutate(document.getIssuerChain()));
    }
    return damaged.build();
  }

  /** Keeps the lengths and the Base64 sound, so that the damage reaches the ASN.1 parser. */
  private ByteString withDamagedChain(ByteString quote) {
    byte[] bytes = quote.toByteArray();
    bytes[random.nextInt(PROTECTED_BYTES, bytes.length)] = (byte) random.nextInt('A', 'Z' + 1);
    return Bytes.wrap(bytes);
  }

  private ByteString mutate(ByteString bytes) {
    int start = random.nextInt(bytes.size());
    int end = Math.min(bytes.size(), start + 1 + random.nextInt(4));
    ByteString before = bytes.substring(0, start);
    byte[] noise = new byte[end - start];
    random.nextBytes(noise);
    return switch (random.nextInt(6)) {
      case 0 -> before;
      case 1 -> before.concat(bytes.substring(end));
      case 2 -> before.concat(Bytes.wrap(noise)).concat(bytes.substring(start));
      case 3 -> before.concat(Bytes.wrap(noise)).concat(bytes.substring(end));
      case 4 -> before.concat(bytes.substring(random.nextInt(bytes.size())));
      default -> {
        byte[] flipped = bytes.toByteArray();
        flipped[start] ^= (byte) (1 << random.nextInt(8));
        yield Bytes.wrap(flipped);
      }
    };
  }
}

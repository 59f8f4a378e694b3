package dev.hapax.attestation.dcap;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.attestation.Collateral;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Stands in for Intel and for an SGX machine.
 *
 * <pre>{@code
 * TestCa ca = new TestCa();
 * ByteString quote = ca.quote().mrEnclave(measurement).reportData(data).sign();
 * ca.verifier().verify(quote, ca.collateral(), Instant.now()).expect(measurement, data);
 * }</pre>
 *
 * Its TCB info has a level for every status, so one collateral serves all its quotes.
 */
public final class TestCa {
  public static final int EVALUATION_NUMBER = 17;

  /** Counted from the time that the CA was given. */
  public static final Duration COLLATERAL_LIFETIME = Duration.ofDays(30);

  static final ByteString QE_MRSIGNER = Bytes.sha256(ByteString.copyFromUtf8("QE signer"));

  private final String seed;
  private final Instant now;
  private final PlatformModel platform;
  private final Map<String, TestKey> keys = new ConcurrentHashMap<>();

  /** A new root, with collateral that is valid from the present. */
  public TestCa() {
    this(UUID.randomUUID().toString(), Instant.now());
  }

  /** The same seed gives the same root, in any process and at any time. */
  public TestCa(String seed, Instant now) {
    this(seed, now, new PlatformModel(ByteString.fromHex("00906ed50000"), PckCa.PROCESSOR));
  }

  private TestCa(String seed, Instant now, PlatformModel platform) {
    this.seed = seed;
    this.now = now.truncatedTo(ChronoUnit.SECONDS);
    this.platform = platform;
  }

  /** The same root, issuing its collateral at another time. */
  public TestCa at(Instant time) {
    return new TestCa(seed, time, platform);
  }

  /** The same root, for another model of platform. */
  public TestCa on(PlatformModel other) {
    return new TestCa(seed, now, other);
  }

  public PlatformModel platform() {
    return platform;
  }

  public TrustRoot root() {
    return new TrustRoot(Bytes.sha256(rootDraft().sign()));
  }

  /** Trusts this root, with the default policy. */
  public QuoteVerifier verifier() {
    return new QuoteVerifier(root(), QuotePolicy.DEFAULT);
  }

  /** Starts from a quote that passes. */
  public TestQuote quote() {
    return new TestQuote(this);
  }

  public Collateral collateral() {
    return collateralDraft().sign();
  }

  /** Collateral under which every quote of this CA is refused. */
  public Collateral collateralRevokingPlatform() {
    CollateralDraft draft = collateralDraft();
    draft.pckCrl.revoked.add(pckDraft().serialNumber);
    return draft.sign();
  }

  /** Each status has a level of its own, with this SVN in every component and the PCE. */
  static int svnOf(TcbStatus status) {
    return 200 - 10 * List.of(TcbStatus.values()).indexOf(status);
  }

  CollateralDraft collateralDraft() {
    return new CollateralDraft(this, now, now.plus(COLLATERAL_LIFETIME));
  }

  TestKey key(String purpose) {
    return keys.computeIfAbsent(purpose, _ -> new TestKey(seed + "/" + purpose));
  }

  CertificateDraft rootDraft() {
    return new CertificateDraft("Intel SGX Root CA", key("root"), 1).asAuthority(1);
  }

  CertificateDraft pckCaDraft() {
    CertificateDraft draft =
        switch (platform.ca()) {
          case PROCESSOR -> new CertificateDraft("Intel SGX PCK Processor CA", key("processor"), 2);
          case PLATFORM -> new CertificateDraft("Intel SGX PCK Platform CA", key("platform"), 3);
        };
    return draft.asAuthority(0).issuedBy(rootDraft());
  }

  CertificateDraft tcbSigningDraft() {
    return new CertificateDraft("Intel SGX TCB Signing", key("tcb"), 4).issuedBy(rootDraft());
  }

  CertificateDraft pckDraft() {
    return new CertificateDraft("Intel SGX PCK Certificate", key("pck"), 5).issuedBy(pckCaDraft());
  }
}

package dev.hapax.attestation.collateral;

import dev.hapax.attestation.dcap.PlatformModel;
import dev.hapax.attestation.dcap.TrustRoot;
import dev.hapax.attestation.dcap.VerifiedCollateral;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.attestation.Collateral;
import dev.hapax.protocol.attestation.SignedJson;
import dev.hapax.protocol.failure.Reason;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Fetches collateral, on the host. Whoever receives it verifies it again; the check here keeps a
 * bad reply from displacing a good one, and names the service at fault.
 */
public final class CollateralClient {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(10);

  static final int MAX_REPLY_BYTES = 1024 * 1024;

  private final CollateralService service;
  private final TrustRoot root;
  private final HttpClient http;
  private final Duration timeout;

  public CollateralClient(CollateralService service, TrustRoot root) {
    this(service, root, HttpClient.newHttpClient(), DEFAULT_TIMEOUT);
  }

  /**
   * Takes an HTTP client for a proxy, or for the certificate of a private PCCS. The time-out is for
   * each of the four requests, body included.
   */
  public CollateralClient(
      CollateralService service, TrustRoot root, HttpClient http, Duration timeout) {
    Refusal.require(timeout.isPositive(), "the collateral time-out must be positive");
    this.service = service;
    this.root = root;
    this.http = http;
    this.timeout = timeout;
  }

  /**
   * Returns collateral that is valid at the given time.
   *
   * @throws Refusal {@code UNAVAILABLE}, whatever went wrong with the service or its replies
   */
  public FetchedCollateral fetch(PlatformModel platform, Instant now) {
    Collateral collateral = download(platform);
    try {
      VerifiedCollateral verified = VerifiedCollateral.verify(collateral, root, now);
      Refusal.require(
          verified.platform().equals(platform),
          "it is for " + verified.platform() + ", not " + platform);
      return new FetchedCollateral(collateral, verified.expiresAt());
    } catch (Refusal e) {
      throw new Refusal(
          Reason.UNAVAILABLE,
          service.baseUrl() + " served unusable collateral: " + e.getMessage(),
          e);
    }
  }

  private Collateral download(PlatformModel platform) {
    // The second header is version 3's name for the first.
    SignedJson tcbInfo =
        CollateralReplies.signedJson(
            get(service.tcbInfoUrl(platform)),
            "tcbInfo",
            "TCB-Info-Issuer-Chain",
            "SGX-TCB-Info-Issuer-Chain");
    SignedJson qeIdentity =
        CollateralReplies.signedJson(
            get(service.qeIdentityUrl()), "enclaveIdentity", "SGX-Enclave-Identity-Issuer-Chain");
    HttpResponse<byte[]> pckCrl = get(service.pckCrlUrl(platform));
    return Collateral.newBuilder()
        .setTcbInfo(tcbInfo)
        .setQeIdentity(qeIdentity)
        .setPckCrl(CollateralReplies.crl(pckCrl))
        .setPckCrlIssuerChain(CollateralReplies.issuerChain(pckCrl, "SGX-PCK-CRL-Issuer-Chain"))
        .setRootCrl(CollateralReplies.crl(get(service.rootCrlUrl())))
        .build();
  }

  private HttpResponse<byte[]> get(URI url) {
    HttpResponse<byte[]> reply = send(url);
    if (reply.statusCode() != 200) {
      String hint = reply.statusCode() == 404 ? ": it does not have this collateral" : "";
      throw Refusal.unavailable(url + " answered with status " + reply.statusCode() + hint);
    }
    return reply;
  }

  private HttpResponse<byte[]> send(URI url) {
    HttpRequest request = HttpRequest.newBuilder(url).version(HttpClient.Version.HTTP_1_1).build();
    // A request's own time-out ends with the headers, and would let a body trickle for ever.
    CompletableFuture<HttpResponse<byte[]>> reply =
        http.sendAsync(request, BodyHandlers.limiting(BodyHandlers.ofByteArray(), MAX_REPLY_BYTES));
    try {
      return reply.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      throw new Refusal(
          Reason.UNAVAILABLE, url + " did not answer within " + timeout.toMillis() + " ms", e);
    } catch (ExecutionException e) {
      throw new Refusal(Reason.UNAVAILABLE, "cannot fetch " + url + ": " + e.getCause(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Refusal(Reason.UNAVAILABLE, "interrupted while fetching " + url, e);
    } finally {
      reply.cancel(true);
    }
  }
}

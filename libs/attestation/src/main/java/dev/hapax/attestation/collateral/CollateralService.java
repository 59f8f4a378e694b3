package dev.hapax.attestation.collateral;

import dev.hapax.attestation.dcap.PlatformModel;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import java.net.URI;
import java.util.Locale;

/**
 * Where collateral comes from: version 4 of Intel's Provisioning Certification Service (PCS), or a
 * cache of it (PCCS).
 *
 * @param baseUrl the service's address, with or without {@code /sgx/certification/v4/}
 * @param rootCrlUrl where the root's CRL is. The root certificate names it too, but a host should
 *     not call an address that a reply gave it.
 */
public record CollateralService(URI baseUrl, URI rootCrlUrl) {
  private static final String API_PATH = "/sgx/certification/v4";
  private static final URI INTEL_PCS = URI.create("https://api.trustedservices.intel.com");
  private static final URI INTEL_ROOT_CRL =
      URI.create("https://certificates.trustedservices.intel.com/IntelSGXRootCA.der");

  public static final CollateralService INTEL = at(INTEL_PCS);

  public CollateralService {
    baseUrl = apiRoot(baseUrl);
    requireHttp(rootCrlUrl);
  }

  /** Intel's PCS, which publishes the root CRL elsewhere, or a PCCS, which serves it itself. */
  public static CollateralService at(URI baseUrl) {
    URI api = apiRoot(baseUrl);
    boolean isIntel = INTEL_PCS.getHost().equalsIgnoreCase(api.getHost());
    return new CollateralService(api, isIntel ? INTEL_ROOT_CRL : api.resolve("rootcacrl"));
  }

  URI tcbInfoUrl(PlatformModel platform) {
    return baseUrl.resolve("tcb?fmspc=" + Bytes.hex(platform.fmspc()).toUpperCase(Locale.ROOT));
  }

  URI qeIdentityUrl() {
    return baseUrl.resolve("qe/identity");
  }

  URI pckCrlUrl(PlatformModel platform) {
    return baseUrl.resolve(
        "pckcrl?ca=" + platform.ca().name().toLowerCase(Locale.ROOT) + "&encoding=der");
  }

  private static URI apiRoot(URI url) {
    requireHttp(url);
    Refusal.require(
        url.getRawQuery() == null && url.getRawFragment() == null,
        "a collateral service's base URL has no query or fragment");
    String base = url.toString().replaceFirst("/+$", "");
    Refusal.require(
        base.endsWith(API_PATH) || !base.contains("/sgx/certification"),
        "only version 4 of the collateral API is supported");
    return URI.create(base.endsWith(API_PATH) ? base + "/" : base + API_PATH + "/");
  }

  private static void requireHttp(URI url) {
    Refusal.require(
        ("https".equals(url.getScheme()) || "http".equals(url.getScheme()))
            && url.getHost() != null,
        "a collateral service needs an http or https URL with a host");
    // The HTTP client would ignore a login, and error messages would show it.
    Refusal.require(
        url.getRawUserInfo() == null, "a collateral service's URL has no user name or password");
  }
}

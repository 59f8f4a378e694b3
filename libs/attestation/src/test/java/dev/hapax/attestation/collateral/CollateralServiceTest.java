package dev.hapax.attestation.collateral;

import static dev.hapax.attestation.dcap.RefusalAssertions.assertRefused;
import static dev.hapax.protocol.failure.Reason.INVALID;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Only forms URLs: nothing is called. */
class CollateralServiceTest {
  @ParameterizedTest
  @ValueSource(strings = {"", "/", "/sgx/certification/v4", "/sgx/certification/v4/"})
  void completesTheAddressOfAPccs(String path) {
    CollateralService service =
        CollateralService.at(URI.create("https://pccs.invalid:8081" + path));
    assertThat(service.rootCrlUrl())
        .hasToString("https://pccs.invalid:8081/sgx/certification/v4/rootcacrl");
  }

  @Test
  void knowsWhereIntelKeepsTheRootCrl() {
    assertThat(CollateralService.INTEL.rootCrlUrl()).hasPath("/IntelSGXRootCA.der");
    assertThat(CollateralService.at(CollateralService.INTEL.baseUrl()))
        .isEqualTo(CollateralService.INTEL);
  }

  @ParameterizedTest
  @CsvSource({
    "ftp://pccs.invalid, http or https",
    "pccs.invalid:8081, http or https",
    "https://me@pccs.invalid, no user name",
    "https://pccs.invalid/?a=b, no query",
    "https://pccs.invalid/sgx/certification/v3/, only version 4"
  })
  void refusesAnAddressThatCannotWork(String url, String cause) {
    assertRefused(INVALID, cause, () -> CollateralService.at(URI.create(url)));
  }
}

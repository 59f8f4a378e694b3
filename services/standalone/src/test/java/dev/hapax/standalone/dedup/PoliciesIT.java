package dev.hapax.standalone.dedup;

import static dev.hapax.standalone.fixture.Content.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("contract")
@ExtendWith(SharedServer.class)
class PoliciesIT {
  private static final byte[] CONTENT = Content.random(1, 2 * MIB);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "{'policy':'estimated','threshold':2} | 100 0 100 0",
        "{'policy':'epoch-exact','threshold':3,'dummyPercent':100} | 100 0 0 100",
        "{'policy':'tuned','blowup':1} | 100 0 0 0",
        "{'policy':'tuned','blowup':10} | 100 100 100 100",
        "{'policy':'exact','alwaysWrite':true}                   | 100 0 0 0"
      })
  void eachUploadOfTheSameAddsWhatThePolicySays(String privacy, String percents, Admin admin) {
    Tenant tenant = admin.newTenant(admin.newZone(privacy));
    List<String> added = new ArrayList<>();
    for (int upload = 0; upload < 4; upload++) {
      long before = admin.settledBytes();
      tenant.put("x" + upload, CONTENT).expect(201);
      // To the nearest quarter: padding and recipes add a little.
      added.add(
          Long.toString(25 * Math.round(4.0 * (admin.settledBytes() - before) / CONTENT.length)));
    }

    assertThat(String.join(" ", added)).isEqualTo(percents);
    IntStream.range(0, 4).forEach(upload -> tenant.assertHolds("x" + upload, CONTENT));
    assertThat(admin.metric("hapax_dedup_table_bytes")).isBetween(1L, 256L * MIB);
  }
}

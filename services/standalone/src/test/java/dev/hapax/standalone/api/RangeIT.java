package dev.hapax.standalone.api;

import static dev.hapax.standalone.fixture.Content.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.Reply;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("contract")
@ExtendWith(SharedServer.class)
class RangeIT {
  private static final String DIGITS = "0123456789";

  @ParameterizedTest
  @CsvSource({
    "5-15, 206, 56789, bytes 5-9/10",
    "-3, 206, 789, bytes 7-9/10",
    "-99, 206, 0123456789, bytes 0-9/10",
    "7-2, 200, 0123456789, ''",
    "junk, 200, 0123456789, ''"
  })
  void aRangeIsClippedOrIgnored(
      String range, int status, String body, String contentRange, Tenant tenant) {
    tenant.put("key", DIGITS).expect(201);
    Reply reply = tenant.get("key", "Range", "bytes=" + range).expect(status);
    assertThat(reply.text()).isEqualTo(body);
    assertThat(reply.header("Content-Range")).isEqualTo(contentRange);
  }

  @ParameterizedTest
  @CsvSource({"0123456789, 10-", "'', 0-"})
  void aRangePastTheEndIsRefused(String content, String range, Tenant tenant) {
    tenant.put("key", content).expect(201);
    Reply reply =
        tenant
            .get("key", "Range", "bytes=" + range)
            .expectProblem(416, "range-not-satisfiable", "outside");
    assertThat(reply.header("Content-Range")).isEqualTo("bytes */" + content.length());
  }

  @Test
  void randomRangesGiveTheirBytes(Tenant tenant) {
    byte[] content = Content.repeating(Content.random(1, 13 * MIB + 5), 35 * MIB);
    tenant.put("key", content).expect(201);
    var random = new Random(2);
    for (int i = 0; i < 60; i++) {
      int start = random.nextInt(content.length);
      int end = Math.min(content.length, start + 1 + random.nextInt(1 << random.nextInt(25)));
      tenant
          .get("key", "Range", "bytes=" + start + "-" + (end - 1))
          .expect(206)
          .expectBody(Arrays.copyOfRange(content, start, end));
    }
  }

  @Test
  void ifRangeNeverSplicesTwoVersions(Tenant tenant) {
    String old = tenant.put("key", "old").header("ETag");
    String current = tenant.put("key", DIGITS).header("ETag");
    assertThat(tenant.get("key", "Range", "bytes=8-", "If-Range", current).expect(206).text())
        .isEqualTo("89");
    for (String stale : List.of(old, "W/" + current, tenant.head("key").header("Last-Modified"))) {
      assertThat(tenant.get("key", "Range", "bytes=8-", "If-Range", stale).expect(200).text())
          .isEqualTo(DIGITS);
    }
  }
}

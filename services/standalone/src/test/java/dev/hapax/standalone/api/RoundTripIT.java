package dev.hapax.standalone.api;

import static dev.hapax.standalone.fixture.Content.KIB;
import static dev.hapax.standalone.fixture.Content.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Concurrently;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.RawConnection;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.time.Duration;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("contract")
@Tag("bridge")
@ExtendWith(SharedServer.class)
class RoundTripIT {
  @ParameterizedTest
  @ValueSource(
      ints = {0, 1, 4096, 4097, 256 * KIB, 256 * KIB + 1, 16 * MIB, 16 * MIB + 777, 70 * MIB + 3})
  void everySizeComesBackWithKnownAndUnknownLength(int size, Tenant tenant) {
    byte[] known = Content.random(1, size);
    assertThat(tenant.put("known", known).expect(201).json().required("size").intValue())
        .isEqualTo(size);
    tenant.assertHolds("known", known);

    byte[] unknown = Content.random(2, size);
    tenant.putChunked("unknown", unknown).expect(201);
    tenant.assertHolds("unknown", unknown);
  }

  @Test
  void zerosComeBack(Tenant tenant) {
    byte[] zeros = new byte[40 * MIB + 1];
    tenant.put("zeros", zeros).expect(201);
    tenant.assertHolds("zeros", zeros);
  }

  @ParameterizedTest
  @CsvSource({"7, 200000", "50001, 200000", "50001, 20000000", "3000001, 36000000"})
  void repeatingContentComesBack(int period, int size, Tenant tenant) {
    byte[] content = Content.repeating(Content.random(3, period), size);
    tenant.put("repeats", content).expect(201);
    tenant.assertHolds("repeats", content);
  }

  @Test
  void aClientMayPauseLongerThanAWindowStaysOpen(Tenant tenant) throws Exception {
    byte[] content = Content.random(4, MIB);
    try (RawConnection slow = tenant.connect().beginPut("slow", content.length)) {
      slow.send(Arrays.copyOf(content, 300 * KIB));
      Thread.sleep(Duration.ofMillis(3500));
      slow.send(Arrays.copyOfRange(content, 300 * KIB, content.length)).reply().expect(201);
    }
    tenant.assertHolds("slow", content);
  }

  @Test
  void aReadSeesTheWriteOrDeleteBeforeIt(Tenant tenant) {
    for (int round = 0; round < 12; round++) {
      byte[] content = Content.random(round, 10 << (round % 4 * 5));
      tenant.put("key", content).expect(201);
      tenant.assertHolds("key", content);
      tenant.put("key", "round " + round).expect(200);
      tenant.assertHolds("key", "round " + round);
      tenant.delete("key").expect(204);
      tenant.get("key").expectProblem(404, "no-such-object", "");
    }
  }

  @Test
  void manyTransfersRunAtOnce(Tenant tenant) {
    Concurrently.run(
        48,
        number -> {
          byte[] content = Content.random(number, number % 8 == 0 ? 18 * MIB : number * 20 * KIB);
          tenant.put("key-" + number, content).expect(201);
          return tenant.get("key-" + number).expect(200).expectBody(content).status();
        });
    assertThat(tenant.usage("objects")).isEqualTo(48);
  }
}

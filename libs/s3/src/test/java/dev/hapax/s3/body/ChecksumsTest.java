package dev.hapax.s3.body;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.object.Checksum;
import dev.hapax.protocol.object.PartTable;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ChecksumsTest {
  /** The check values that define them. */
  @ParameterizedTest
  @CsvSource({"CRC32, cbf43926", "CRC32C, e3069283", "CRC64NVME, ae8b14860a799888"})
  void theCrcOfTheNineDigits(Checksum.Algorithm algorithm, String hex) {
    assertThat(Bytes.hex(Hasher.of(algorithm).of(ByteString.copyFromUtf8("123456789"))))
        .isEqualTo(hex);
  }

  @ParameterizedTest
  @ValueSource(strings = {"CRC32", "CRC32C", "CRC64NVME"})
  void theCrcsOfPartsJoinToThatOfTheWhole(Checksum.Algorithm algorithm) {
    var random = new Random(1);
    for (int round = 0; round < 100; round++) {
      PartTable.Builder parts = PartTable.newBuilder();
      ByteString whole = ByteString.EMPTY;
      for (int left = random.nextInt(1, 6); left > 0; left--) {
        byte[] part = new byte[random.nextInt(1 << random.nextInt(16))];
        random.nextBytes(part);
        whole = whole.concat(Bytes.wrap(part));
        parts
            .addSizes(part.length)
            .setChecksums(parts.getChecksums().concat(Hasher.of(algorithm).of(Bytes.wrap(part))));
      }

      assertThat(
              Checksums.joined(Checksum.newBuilder().setAlgorithm(algorithm).build(), parts.build())
                  .getValue())
          .isEqualTo(Hasher.of(algorithm).of(whole));
    }
  }
}

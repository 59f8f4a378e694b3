package dev.hapax.standalone.sdk;

import static dev.hapax.standalone.fixture.Content.KIB;
import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.Content.random;
import static dev.hapax.standalone.fixture.SdkSettings.assertFails;
import static dev.hapax.standalone.fixture.SdkSettings.read;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.Content;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.ObjectStream;
import dev.hapax.sdk.PutOptions;
import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The SDK behaves the same in every bucket mode. */
@Tag("contract")
@ExtendWith(SharedServer.class)
@ParameterizedClass
@EnumSource(BucketMode.class)
class ObjectsIT {
  @Parameter BucketMode mode;
  private HapaxClient hapax;

  @BeforeEach
  void makeBucket(Tenant tenant, @TempDir Path config) {
    hapax = new HapaxClient(SdkSettings.keyed(tenant, config));
    assertThat(hapax.createBucket("b", mode)).isTrue();
  }

  @AfterEach
  void close() {
    hapax.close();
  }

  @Test
  void everySizeComesBack() {
    for (int size :
        new int[] {
          0, 1, 4096, 4097, 256 * KIB - 1, 256 * KIB, 256 * KIB + 1, 512 * KIB, 17 * MIB
        }) {
      byte[] bytes = random(size, size);
      Content content =
          size % 2 == 0
              ? Content.ofBytes(bytes)
              : Content.ofStream(new ByteArrayInputStream(bytes));
      assertThat(hapax.put("b", "size " + size, content, PutOptions.NONE).size()).isEqualTo(size);
      assertThat(Arrays.mismatch(read(hapax, "b", "size " + size), bytes))
          .as("size %d", size)
          .isEqualTo(-1);
    }
    assertThat(hapax.listAll("b", "size ")).hasSize(9);
  }

  @Test
  void rangesAreCutToTheObject() throws IOException {
    byte[] bytes = random(1, 9 * MIB);
    hapax.put("b", "k", Content.ofBytes(bytes), PutOptions.NONE);
    long size = bytes.length;
    for (long[] range :
        new long[][] {
          {0, 1},
          {5, 0},
          {8 * MIB - 3, 7},
          {size - 2, 100},
          {7, Long.MAX_VALUE},
          {size, 1},
          {size + 9, 1}
        }) {
      int start = (int) Math.min(range[0], size);
      byte[] expected =
          Arrays.copyOfRange(bytes, start, start + (int) Math.min(range[1], size - start));
      try (ObjectStream part = hapax.get("b", "k", range[0], range[1])) {
        assertThat(part.info().size()).isEqualTo(size);
        assertThat(Arrays.mismatch(part.readAllBytes(), expected))
            .as(Arrays.toString(range))
            .isEqualTo(-1);
      }
    }
  }

  @Test
  void anAbandonedReadDoesNotSpoilTheNext() throws IOException {
    byte[] bytes = random(2, 20 * MIB);
    hapax.put("b", "k", Content.ofBytes(bytes), PutOptions.NONE);
    try (ObjectStream abandoned = hapax.get("b", "k")) {
      assertThat(abandoned.read()).isEqualTo(Byte.toUnsignedInt(bytes[0]));
    }
    assertThat(Arrays.mismatch(read(hapax, "b", "k"), bytes)).isEqualTo(-1);
  }

  @Test
  void metadataAndAwkwardKeysSurvive() {
    for (String key : List.of("..", "a/../b", "/é +%?#", "k".repeat(1024))) {
      PutOptions options =
          PutOptions.NONE.withContentType("text/plain").withMetadata("Colour", "dark red");
      ObjectInfo stored = hapax.put("b", key, Content.ofBytes(key.getBytes(UTF_8)), options);
      ObjectInfo found = hapax.head("b", key);
      assertThat(found.etag()).isEqualTo(stored.etag());
      assertThat(found.contentType()).isEqualTo("text/plain");
      assertThat(found.metadata()).isEqualTo(Map.of("colour", "dark red"));
      assertThat(read(hapax, "b", key)).isEqualTo(key.getBytes(UTF_8));
      hapax.delete("b", key);
      assertFails("no-such-object", "no object", () -> hapax.head("b", key));
    }
  }

  @Test
  void conditionsHold() {
    String etag =
        hapax.put("b", "k", Content.ofBytes(new byte[] {1}), PutOptions.NONE.ifNew()).etag();
    Content large = Content.ofBytes(random(3, 2 * MIB));
    assertFails(
        "precondition-failed", "exists", () -> hapax.put("b", "k", large, PutOptions.NONE.ifNew()));
    hapax.put("b", "k", Content.ofBytes(new byte[] {2}), PutOptions.NONE.ifMatch(etag));
    assertFails(
        "precondition-failed",
        "another version",
        () -> hapax.put("b", "k", large, PutOptions.NONE.ifMatch(etag)));
    assertThat(read(hapax, "b", "k")).containsExactly(2);
  }

  @Test
  void contentThatFailsOrChangesSizeStoresNothing() {
    hapax.put("b", "k", Content.ofBytes(new byte[] {1}), PutOptions.NONE);
    InputStream failing =
        new SequenceInputStream(
            new ByteArrayInputStream(new byte[MIB]),
            new InputStream() {
              @Override
              public int read() throws IOException {
                throw new IOException("bad sector");
              }

              @Override
              public int read(byte[] buffer, int offset, int length) throws IOException {
                return read();
              }
            });
    assertFails(
        "invalid",
        "bad sector",
        () -> hapax.put("b", "k", Content.ofStream(failing), PutOptions.NONE));
    for (int announced : new int[] {999, 1001}) {
      Content changed =
          Content.of(() -> new ByteArrayInputStream(new byte[1000]), OptionalLong.of(announced));
      assertFails("invalid", "size changed", () -> hapax.put("b", "k", changed, PutOptions.NONE));
    }
    assertThat(read(hapax, "b", "k")).containsExactly(1);
  }

  @Test
  void aQuotaStopsAStreamOfUnknownLength(Admin admin, @TempDir Path config) {
    try (var limited = new HapaxClient(SdkSettings.keyed(admin.newTenantWithQuota(MIB), config))) {
      limited.createBucket("b", mode);
      Content tooMuch = Content.ofStream(new ByteArrayInputStream(new byte[8 * MIB]));
      assertFails("quota-exceeded", "quota", () -> limited.put("b", "k", tooMuch, PutOptions.NONE));
      assertThat(limited.put("b", "k", Content.ofBytes(new byte[MIB]), PutOptions.NONE).size())
          .isEqualTo(MIB);
    }
  }
}

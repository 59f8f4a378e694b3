package dev.hapax.standalone.sdk;

import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.Content.random;
import static dev.hapax.standalone.fixture.SdkSettings.read;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.Content;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.PutOptions;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.function.LongConsumer;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A file of one part that is written to while it is being put. */
@ExtendWith(SharedServer.class)
class ChangingFileIT {
  private static final byte[] OLD = random(1, 100);

  @TempDir Path home;

  @ParameterizedTest
  @EnumSource
  void theOldObjectStays(BucketMode mode, Tenant tenant) throws IOException {
    try (var hapax = new HapaxClient(SdkSettings.keyed(tenant, home))) {
      hapax.createBucket("b", mode);
      hapax.put("b", "k", Content.ofBytes(OLD), PutOptions.NONE);
      for (int newSize : List.of(MIB, MIB + 1)) {
        Path file = Files.write(home.resolve("file"), random(2, MIB));
        LongConsumer overwrite =
            position -> {
              if (position < MIB) {
                overwrite(file, random(3, newSize));
              }
            };
        assertThatThrownBy(() -> hapax.putFile("b", "k", file, PutOptions.NONE, overwrite))
            .isInstanceOf(IOException.class)
            .hasMessageContaining("the file changed");
        assertThat(read(hapax, "b", "k")).isEqualTo(OLD);
      }
      // Sync has a check of its own, and stops the upload through the listener.
      Path file = Files.write(home.resolve("file"), random(2, MIB));
      LongConsumer stopAtEnd =
          position -> {
            if (position == MIB) {
              throw new UncheckedIOException(new IOException("stopped"));
            }
          };
      assertThatThrownBy(() -> hapax.putFile("b", "k", file, PutOptions.NONE, stopAtEnd))
          .hasMessageContaining("stopped");
      assertThat(read(hapax, "b", "k")).isEqualTo(OLD);
    }
  }

  private static void overwrite(Path file, byte[] bytes) {
    try {
      Files.write(file, bytes, StandardOpenOption.WRITE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

package dev.hapax.sdk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URISyntaxException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class PublicSurfaceTest {
  @TempDir Path home;

  @Test
  void namesNoInternalType() throws IOException, URISyntaxException, ClassNotFoundException {
    Path classes =
        Path.of(HapaxClient.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    List<String> signatures = new ArrayList<>();
    try (DirectoryStream<Path> files =
        Files.newDirectoryStream(classes.resolve("dev/hapax/sdk"), "*.class")) {
      for (Path file : files) {
        Class<?> type =
            Class.forName("dev.hapax.sdk." + file.toFile().getName().replace(".class", ""));
        if (Modifier.isPublic(type.getModifiers())) {
          Stream.of(type.getConstructors())
              .map(Executable::toGenericString)
              .forEach(signatures::add);
          Stream.of(type.getMethods()).map(Executable::toGenericString).forEach(signatures::add);
          Stream.of(type.getFields()).map(Field::toGenericString).forEach(signatures::add);
          Stream.of(type.getGenericInterfaces()).map(Type::getTypeName).forEach(signatures::add);
        }
      }
    }
    assertThat(signatures)
        .isNotEmpty()
        .filteredOn(it -> it.matches(".*(dev\\.hapax\\.(?!sdk\\.[A-Z])|com\\.google\\.).*"))
        .isEmpty();
  }

  @Test
  void aListingRefusesABadBucketNameWithTheSdksException() throws IOException {
    assertInvalid(client -> client.list("Not a name", "", "", ""));
  }

  @Test
  void aCacheThatIsTooSmallIsRefusedBeforeAnyWriterIsFenced() throws IOException {
    assertInvalid(client -> client.volumes().open("disk", 1, Duration.ofSeconds(1)));
  }

  /** The port is held but nothing listens there, so a request would fail as unavailable. */
  private void assertInvalid(Consumer<HapaxClient> call) throws IOException {
    try (var port = new Socket()) {
      port.bind(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0));
      ClientSettings settings =
          ClientSettings.from(Map.of("XDG_CONFIG_HOME", home.toString()))
              .with("HAPAX_URL", "http://127.0.0.1:" + port.getLocalPort())
              .with("HAPAX_TOKEN", "token")
              .with("HAPAX_RETRIES", "0");
      try (var client = new HapaxClient(settings)) {
        assertThatThrownBy(() -> call.accept(client))
            .isInstanceOfSatisfying(
                HapaxException.class, it -> assertThat(it.code()).isEqualTo("invalid"));
      }
    }
  }
}

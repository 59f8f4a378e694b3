package dev.hapax.standalone.cluster;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.hapax.host.tls.TlsFolder;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TlsFolderTest {
  @TempDir private Path live;
  @TempDir private Path renewed;

  @BeforeEach
  void makeTwoPairs() throws IOException {
    Certificates.writeTo(live);
    Certificates.writeTo(renewed);
  }

  @Test
  void aRenewalCountsOnceBothFilesAreNew() throws IOException {
    var tls = new TlsFolder(live);
    BigInteger first = serialOf(tls);

    renew("tls.crt");
    await().during(Duration.ofMillis(2500)).until(() -> serialOf(tls).equals(first));
    renew("tls.key");

    await().until(() -> serialOf(tls).equals(serialOf(new TlsFolder(renewed))));
  }

  @Test
  void aWrongOrMissingKeyIsNamed() throws IOException {
    renew("tls.key");
    assertThatThrownBy(() -> new TlsFolder(live)).hasMessageContaining("is not the key of");

    Files.writeString(live.resolve("tls.key"), "no PEM");
    assertThatThrownBy(() -> new TlsFolder(live)).hasMessageContaining("holds no private key");
  }

  private void renew(String name) throws IOException {
    Files.write(live.resolve(name), Files.readAllBytes(renewed.resolve(name)));
    Files.setLastModifiedTime(live.resolve(name), FileTime.from(Instant.now().plusSeconds(60)));
  }

  private static BigInteger serialOf(TlsFolder tls) {
    return tls.getCertificateChain(tls.chooseServerAlias("EC", null, null))[0].getSerialNumber();
  }
}

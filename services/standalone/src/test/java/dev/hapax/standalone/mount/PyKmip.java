package dev.hapax.standalone.mount;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Shell;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A real PyKMIP server on loopback. Its certificates, and a client's, are in the shell's folder.
 */
final class PyKmip implements AutoCloseable {
  private static final String PYTHON = System.getenv("HAPAX_PYKMIP");

  final int port;

  private final Shell shell;
  private final Process server;

  PyKmip(Shell shell) throws IOException {
    assumeTrue(PYTHON != null, "SKIPPED: bin/check installs PyKMIP, and sets HAPAX_PYKMIP");
    this.shell = shell;
    Path home = shell.home();
    try (var free = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    shell.run(
        """
        new='openssl req -x509 -newkey rsa:2048 -nodes -days 2'
        $new -subj /CN=authority -keyout ca.key -out ca.crt
        for name in server client; do
          $new -subj /CN=$name -keyout $name.key -out $name.crt -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:false \\
            -addext subjectAltName=DNS:localhost -addext extendedKeyUsage=${name}Auth
        done
        mkdir policies
        """);
    Files.writeString(
        home.resolve("kmip.conf"),
        """
        [server]
        hostname=127.0.0.1
        port=PORT
        certificate_path=HOME/server.crt
        key_path=HOME/server.key
        ca_path=HOME/ca.crt
        auth_suite=TLS1.2
        tls_cipher_suites=ECDHE-RSA-AES256-GCM-SHA384
        policy_path=HOME/policies
        database_path=HOME/kmip.db
        [client]
        """
            .replace("PORT", Integer.toString(port))
            .replace("HOME", home.toString()));
    Path log = home.resolve("kmip.log");
    server =
        new ProcessBuilder(
                PYTHON,
                "-c",
                "from kmip.services.server.server import main; main()",
                "-f",
                home.resolve("kmip.conf").toString(),
                "-l",
                log.toString())
            .redirectErrorStream(true)
            .redirectOutput(home.resolve("kmip.out").toFile())
            .start();
    await()
        .atMost(Server.PATIENCE)
        .until(() ->
            !server.isAlive()
                || (Files.exists(log)
                    && Files.readString(log).contains("Starting connection service")));
    assertThat(server.isAlive()).as(Files.readString(home.resolve("kmip.out"))).isTrue();
  }

  /** By PyKMIP's own client. Returns the key's id. */
  String newKey() throws IOException {
    return shell
        .run(
            PYTHON
                + """
                 -W ignore - <<'END'
                from kmip import enums
                from kmip.pie.client import ProxyKmipClient
                with ProxyKmipClient('127.0.0.1', %d, 'client.crt', 'client.key', 'ca.crt', config_file='kmip.conf') as client:
                    print(client.create(enums.CryptographicAlgorithm.AES, 256))
                END
                """
                    .formatted(port))
        .strip();
  }

  @Override
  public void close() {
    server.descendants().forEach(ProcessHandle::destroyForcibly);
    server.destroyForcibly();
  }
}

package dev.hapax.cli.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.cli.files.SecretFiles;
import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.s3.S3Server;
import dev.hapax.s3.store.AccessKeys;
import dev.hapax.sdk.ClientSettings;
import dev.hapax.sdk.HapaxClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import reactor.netty.ChannelBindException;

@Command(
    name = "proxy",
    description =
        "Serve S3 on this machine's loopback address, so that any S3 tool can use sealed buckets.")
public final class ProxyCommand implements Action {
  private static final String KEY_ID = "HAPAXPROXY";
  private static final Pattern SECRET =
      Pattern.compile("(?m)^AWS_SECRET_ACCESS_KEY=(\\p{XDigit}{40})$");

  @Option(
      names = "--port",
      paramLabel = "N",
      description = "0 picks one (default: ${DEFAULT-VALUE}).")
  int port = 9001;

  @Override
  public void runIn(Invocation invocation) throws IOException {
    if (port < 0 || port > 65535) {
      throw Failure.usage("--port must be from 0 to 65535");
    }
    // A gateway bucket's content would reach the host, which the proxy exists to prevent.
    ClientSettings settings = invocation.settings().with("HAPAX_SEALED_ONLY", "true");
    Path file = settings.folder().resolve("proxy.env");
    String secret = secretIn(file);
    try (var client = new HapaxClient(settings)) {
      var _ = client.attest();
      var key = new AccessKeys.AccessKey(secret, SealedStore.of(client));
      try (S3Server server =
          listen(id -> Optional.of(key).filter(_ -> id.equals(KEY_ID)), invocation.output())) {
        String url = "http://127.0.0.1:" + server.port();
        SecretFiles.replace(
            file,
            "AWS_ENDPOINT_URL=%s\nAWS_ACCESS_KEY_ID=%s\nAWS_SECRET_ACCESS_KEY=%s\n"
                .formatted(url, KEY_ID, secret));
        invocation
            .output()
            .result(
                Output.fields("url", url, "credentials", file),
                "S3 is at " + url + ", for the key in " + file);
        Thread.currentThread().join();
      } catch (InterruptedException stopping) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private S3Server listen(AccessKeys keys, Output output) {
    try {
      return new S3Server(
          new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), port),
          Optional.empty(),
          List.of("localhost"),
          keys,
          Clock.systemUTC(),
          new Warnings(output));
    } catch (ChannelBindException e) {
      throw Failure.failed("cannot listen on port " + port + "; choose another with --port");
    }
  }

  /**
   * The secret keeps out the machine's other users. It is reused, so tools are set up only once.
   */
  private static String secretIn(Path file) throws IOException {
    Matcher kept =
        SECRET.matcher(
            Files.exists(file)
                ? new String(SecretFiles.read(file.toString()), UTF_8).replace("\r", "")
                : "");
    return kept.find() ? kept.group(1) : Bytes.hex(Bytes.random(20));
  }

  private record Warnings(Output output) implements S3Server.Listener {
    @Override
    public void failed(String operation, RuntimeException failure) {
      if (!(failure instanceof Refusal refusal)) {
        output.warn(operation + " failed: " + failure);
      } else if (refusal.isFault() || refusal.reason() == Reason.UNTRUSTED) {
        output.warn(operation + " failed: " + refusal.getMessage());
      }
    }
  }
}

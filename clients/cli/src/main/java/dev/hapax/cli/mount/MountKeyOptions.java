package dev.hapax.cli.mount;

import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.output.Failure;
import dev.hapax.mount.format.OuterKey;
import dev.hapax.mount.keys.KeySources;
import dev.hapax.mount.keys.Kmip;
import dev.hapax.sdk.MountKeys;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Option;

/** Where a backing folder's keys come from. */
final class MountKeyOptions {
  private static final Pattern SERVER = Pattern.compile("\\[?(.+?)]?(?::(\\d{1,5}))?");

  @Option(
      names = "--outer-key",
      paramLabel = "KEY",
      description = "What opens the folder: profile[:N] (the default), file:PATH or kmip:ID.")
  String outer = "profile";

  @Option(
      names = "--kmip",
      paramLabel = "HOST[:PORT]",
      description = "The KMIP server (port 5696).")
  Optional<String> server = Optional.empty();

  @Option(
      names = "--kmip-cert",
      paramLabel = "FILE",
      description = "This client's certificate, in PEM.")
  Optional<Path> certificate = Optional.empty();

  @Option(
      names = "--kmip-key",
      paramLabel = "FILE",
      description = "Its private key, if that is in another file.")
  Optional<Path> privateKey = Optional.empty();

  @Option(
      names = "--kmip-ca",
      paramLabel = "FILE",
      description = "The server's certificate authority.")
  Optional<Path> authorities = Optional.empty();

  KeySources sources(Invocation invocation) {
    return new KeySources(() -> new MountKeys(invocation.settings()), this::kmip);
  }

  OuterKey outerKey(Invocation invocation) {
    return sources(invocation).outer(outer);
  }

  private Kmip kmip() {
    Matcher address = SERVER.matcher(server.orElse(""));
    if (!address.matches() || certificate.isEmpty() || authorities.isEmpty()) {
      throw Failure.usage("a KMIP key needs --kmip, --kmip-cert and --kmip-ca");
    }
    int port = Integer.parseInt(Objects.requireNonNullElse(address.group(2), "5696"));
    if (port > 65535) {
      throw Failure.usage("the port of --kmip is at most 65535");
    }
    return new Kmip(
        address.group(1),
        port,
        certificate.get(),
        privateKey.orElse(certificate.get()),
        authorities.get());
  }
}

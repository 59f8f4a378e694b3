package dev.hapax.cli.tenant;

import dev.hapax.cli.invocation.Quantities;
import dev.hapax.sdk.AccessKeys;
import dev.hapax.sdk.KeyLimits;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The label and limits of a new access key, whether the tenant or the operator makes it. */
public final class NewKeyOptions {
  @Option(names = "--label", paramLabel = "TEXT", description = "What the key is for.")
  String label = "";

  @Option(
      names = "--bucket",
      paramLabel = "NAME",
      description = "Only this bucket; may be repeated.")
  List<String> buckets = new ArrayList<>();

  @Option(
      names = "--prefix",
      paramLabel = "PREFIX",
      description = "Only keys that start so; end a folder with /. May be repeated.")
  List<String> prefixes = new ArrayList<>();

  @Option(
      names = "--allow",
      split = ",",
      paramLabel = "ACTION",
      description = "Only these of read, write, delete and manage.")
  List<String> actions = new ArrayList<>();

  @Option(
      names = "--expires-in",
      paramLabel = "TIME",
      converter = Quantities.Seconds.class,
      description =
          "As 12h or 90d (default: never). A key made with an OIDC token also needs renewing daily.")
  @Nullable Long seconds;

  public AccessKeys.Issued createIn(AccessKeys keys) {
    Optional<Instant> expires = Optional.ofNullable(seconds).map(Instant.now()::plusSeconds);
    return keys.create(label, new KeyLimits(buckets, prefixes, actions, expires));
  }
}

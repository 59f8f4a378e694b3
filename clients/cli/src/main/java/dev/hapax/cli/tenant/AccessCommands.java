package dev.hapax.cli.tenant;

import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.invocation.Quantities;
import dev.hapax.cli.output.Output;
import dev.hapax.cli.output.Text;
import dev.hapax.sdk.AccessKeys;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.KeyLimits;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "access",
    description = "Make, list and revoke the tenant's access keys and tokens.",
    subcommands = {
      AccessCommands.Create.class,
      AccessCommands.ListAll.class,
      AccessCommands.Revoke.class
    })
public final class AccessCommands {
  @Command(
      name = "create",
      description = "Make a key, and print its secrets this once as NAME=value lines.")
  static final class Create implements Action {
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
        description = "Only keys that start so; may be repeated.")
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
        description = "As 12h or 90d (default: never).")
    @Nullable Long seconds;

    @Override
    public void runIn(Invocation invocation) {
      var limits =
          new KeyLimits(
              buckets,
              prefixes,
              actions,
              Optional.ofNullable(seconds).map(Instant.now()::plusSeconds));
      try (HapaxClient client = invocation.client()) {
        AccessKeys.Issued key = client.accessKeys().create(label, limits);
        Map<String, Object> fields = fieldsOf(key.info());
        fields.putAll(
            Output.fields("secretAccessKey", key.secretAccessKey(), "token", key.token()));
        invocation
            .output()
            .result(
                fields,
                "HAPAX_TOKEN=" + key.token(),
                "AWS_ACCESS_KEY_ID=" + key.info().accessKeyId(),
                "AWS_SECRET_ACCESS_KEY=" + key.secretAccessKey());
      }
    }
  }

  @Command(name = "list", description = "List the keys and their limits.")
  static final class ListAll implements Action {
    @Override
    public void runIn(Invocation invocation) {
      try (HapaxClient client = invocation.client()) {
        for (AccessKeys.Listed key : client.accessKeys().list()) {
          KeyLimits limits = key.limits();
          invocation
              .output()
              .result(
                  fieldsOf(key),
                  "%s  buckets: %s  prefixes: %s  actions: %s  expires: %s  %s"
                      .formatted(
                          key.accessKeyId(),
                          orAll(limits.buckets()),
                          orAll(limits.prefixes()),
                          orAll(limits.actions()),
                          limits.expires().map(Text::time).orElse("never"),
                          key.label())
                      .strip());
        }
      }
    }

    private static String orAll(List<String> limit) {
      return limit.isEmpty() ? "all" : String.join(",", limit);
    }
  }

  @Command(name = "revoke", description = "End a key and its token for good.")
  static final class Revoke implements Action {
    @Parameters(paramLabel = "ACCESS_KEY_ID")
    String id = "";

    @Override
    public void runIn(Invocation invocation) {
      try (HapaxClient client = invocation.client()) {
        client.accessKeys().revoke(id);
        invocation.output().confirm(Output.fields("accessKeyId", id), "revoked the key " + id);
      }
    }
  }

  private static Map<String, Object> fieldsOf(AccessKeys.Listed key) {
    KeyLimits limits = key.limits();
    return Output.fields(
        "accessKeyId",
        key.accessKeyId(),
        "label",
        key.label(),
        "created",
        key.created(),
        "buckets",
        limits.buckets(),
        "prefixes",
        limits.prefixes(),
        "actions",
        limits.actions(),
        "expires",
        limits.expires());
  }
}

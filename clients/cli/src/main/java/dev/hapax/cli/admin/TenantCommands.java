package dev.hapax.cli.admin;

import dev.hapax.api.Units;
import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.cli.tenant.EnvFile;
import dev.hapax.sdk.AdminClient;
import dev.hapax.sdk.ClientSettings;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "tenant",
    description = "Manage tenants.",
    subcommands = {
      TenantCommands.Create.class,
      TenantCommands.Show.class,
      TenantCommands.ListAll.class,
      TenantCommands.Change.class,
      TenantAccessCommands.class,
      RotationCommands.TenantKey.class,
      RemoveTenantCommand.class
    })
final class TenantCommands {
  static final class LimitOptions {
    @Option(
        names = "--quota-bytes",
        paramLabel = "SIZE",
        description = "Logical bytes, as 500G; or none.")
    Optional<String> quotaBytes = Optional.empty();

    @Option(
        names = "--quota-objects",
        paramLabel = "N",
        description = "Objects and kept versions; or none.")
    Optional<String> quotaObjects = Optional.empty();

    @Option(
        names = "--requests-per-second",
        paramLabel = "N",
        description = "On each ingest node; or none.")
    Optional<String> requests = Optional.empty();

    @Option(
        names = "--bytes-per-second",
        paramLabel = "SIZE",
        description = "In and out together, on each ingest node; or none.")
    Optional<String> bytes = Optional.empty();

    @Option(
        names = "--concurrent-requests",
        paramLabel = "N",
        description = "On each ingest node; or none.")
    Optional<String> concurrent = Optional.empty();

    Map<String, Object> fields() {
      Map<String, Object> fields = new LinkedHashMap<>();
      quotaBytes.ifPresent(
          it -> fields.put("quotaBytes", limit(it, "--quota-bytes", Units.size(it))));
      quotaObjects.ifPresent(
          it -> fields.put("quotaObjects", limit(it, "--quota-objects", count(it))));
      requests.ifPresent(
          it -> fields.put("requestsPerSecond", limit(it, "--requests-per-second", count(it))));
      bytes.ifPresent(
          it -> fields.put("bytesPerSecond", limit(it, "--bytes-per-second", Units.size(it))));
      concurrent.ifPresent(
          it -> fields.put("concurrentRequests", limit(it, "--concurrent-requests", count(it))));
      return fields;
    }

    private static OptionalLong count(String text) {
      return text.matches("\\d{1,18}")
          ? OptionalLong.of(Long.parseLong(text))
          : OptionalLong.empty();
    }

    private static Optional<Long> limit(String text, String flag, OptionalLong parsed) {
      if (parsed.isEmpty() && !text.equals("none")) {
        throw Failure.usage(flag + " takes a number or none");
      }
      return parsed.stream().boxed().findFirst();
    }
  }

  @Command(
      name = "create",
      description =
          "Make a tenant, and print its first key this once as a file for hapax profile save.")
  static final class Create implements Action {
    @Parameters(paramLabel = "NAME")
    String name = "";

    @Option(names = "--zone", paramLabel = "ZONE", description = "Its zone (default).")
    Optional<String> zone = Optional.empty();

    @Mixin LimitOptions limits = new LimitOptions();

    @Override
    public void runIn(Invocation invocation) {
      Map<String, Object> request = limits.fields();
      request.put("name", name);
      zone.ifPresent(value -> request.put("zone", value));
      ClientSettings settings = invocation.settings();
      try (var admin = new AdminClient(settings)) {
        Map<String, Object> tenant = admin.createTenant(request);
        String[] lines =
            EnvFile.forServerOf(settings)
                .linesWith(
                    String.valueOf(tenant.get("token")),
                    String.valueOf(tenant.get("accessKeyId")),
                    String.valueOf(tenant.get("secretAccessKey")));
        invocation.output().result(tenant, lines);
      }
    }
  }

  @Command(name = "show", description = "Show a tenant's limits, usage and meter.")
  static final class Show implements AdminAction {
    @Parameters(paramLabel = "NAME")
    String name = "";

    @Override
    public void runWith(AdminClient admin, Output output) {
      output.table(admin.tenant(name));
    }
  }

  @Command(
      name = "list",
      description = "List the tenants; with --json, also their limits and meters.")
  static final class ListAll implements AdminAction {
    @Override
    public void runWith(AdminClient admin, Output output) {
      admin
          .tenants()
          .forEach(it ->
              output.result(
                  it,
                  "%16s bytes %12s objects  %s%s"
                      .formatted(
                          it.get("logicalBytes"),
                          it.get("objects"),
                          it.get("name"),
                          Objects.equals(it.get("suspended"), true) ? " (suspended)" : "")));
    }
  }

  @Command(name = "set", description = "Change a tenant's limits, or suspend it.")
  static final class Change implements AdminAction {
    @Parameters(paramLabel = "NAME")
    String name = "";

    @Option(
        names = "--suspended",
        arity = "1",
        paramLabel = "true|false",
        description = "A suspended tenant keeps its data, and can reach none of it.")
    Optional<Boolean> suspended = Optional.empty();

    @Mixin LimitOptions limits = new LimitOptions();

    @Override
    public void runWith(AdminClient admin, Output output) {
      Map<String, Object> change = limits.fields();
      suspended.ifPresent(value -> change.put("suspended", value));
      output.table(admin.changeTenant(name, change));
    }
  }
}

package dev.hapax.cli.versions;

import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.objects.Location;
import dev.hapax.cli.output.ExitCode;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.sdk.BucketSettings;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.Lifecycle;
import dev.hapax.sdk.LifecycleRule;
import dev.hapax.sdk.transport.LifecycleJson;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "lifecycle",
    description = "List, set and remove the rules that delete a bucket's objects in time.",
    subcommands = {
      LifecycleCommands.ListRules.class,
      LifecycleCommands.SetRule.class,
      LifecycleCommands.RemoveRules.class
    })
final class LifecycleCommands {
  @Command(name = "list", description = "List a bucket's rules.")
  static final class ListRules implements Action {
    @Parameters(paramLabel = "BUCKET")
    String name = "";

    @Override
    public void runIn(Invocation invocation) {
      String bucket = Location.parseBucket(name);
      try (HapaxClient client = invocation.client()) {
        for (LifecycleRule rule : client.bucketSettings().lifecycle(bucket).rules()) {
          invocation.output().result(LifecycleJson.fieldsOf(rule), RuleOptions.describe(rule));
        }
      }
    }
  }

  @Command(name = "set", description = "Add a rule, or replace the one with this id.")
  static final class SetRule implements Action {
    @Parameters(index = "0", paramLabel = "BUCKET")
    String name = "";

    @Parameters(index = "1", paramLabel = "ID", description = "A name of your choice.")
    String id = "";

    @Mixin RuleOptions options = new RuleOptions();

    @Override
    public void runIn(Invocation invocation) {
      String bucket = Location.parseBucket(name);
      LifecycleRule rule = options.toRule(id);
      try (HapaxClient client = invocation.client()) {
        BucketSettings settings = client.bucketSettings();
        settings.setLifecycle(bucket, settings.lifecycle(bucket).with(rule));
        invocation
            .output()
            .confirm(LifecycleJson.fieldsOf(rule), "set the rule " + RuleOptions.describe(rule));
      }
    }
  }

  @Command(name = "remove", description = "Remove rules. If one is missing, none is removed.")
  static final class RemoveRules implements Action {
    @Parameters(index = "0", paramLabel = "BUCKET")
    String name = "";

    @Parameters(index = "1..*", arity = "1..*", paramLabel = "ID")
    List<String> ids = new ArrayList<>();

    @Override
    public void runIn(Invocation invocation) {
      String bucket = Location.parseBucket(name);
      try (HapaxClient client = invocation.client()) {
        Lifecycle lifecycle = client.bucketSettings().lifecycle(bucket);
        for (String id : ids) {
          if (!lifecycle.has(id)) {
            throw new Failure(ExitCode.NOT_FOUND, "the bucket has no rule " + id);
          }
          lifecycle = lifecycle.without(id);
        }
        client.bucketSettings().setLifecycle(bucket, lifecycle);
        ids.forEach(id ->
            invocation
                .output()
                .confirm(Output.fields("bucket", bucket, "id", id), "removed the rule " + id));
      }
    }
  }
}

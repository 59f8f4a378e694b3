package dev.hapax.cli.tenant;

import dev.hapax.cli.output.Output;
import dev.hapax.cli.output.Text;
import dev.hapax.sdk.AccessKeys;
import dev.hapax.sdk.KeyLimits;
import java.util.List;
import java.util.Map;

/** Prints access keys, for the tenant and for the operator. */
public final class KeyOutput {
  private KeyOutput() {}

  public static void issued(Output output, AccessKeys.Issued key, EnvFile file) {
    Map<String, Object> fields = fieldsOf(key.info());
    fields.putAll(Output.fields("secretAccessKey", key.secretAccessKey(), "token", key.token()));
    output.result(
        fields, file.linesWith(key.token(), key.info().accessKeyId(), key.secretAccessKey()));
    AccessKeys.Listed info = key.info();
    for (String prefix : info.limits().prefixes()) {
      if (!prefix.endsWith("/")) {
        output.warn(
            "the prefix %1$s has no closing slash, so the key also reaches names such as %1$s2/x; for one folder, use %1$s/"
                .formatted(prefix));
      }
    }
    if (info.subject().isPresent() && !info.limits().expires().equals(info.renewableUntil())) {
      output.warn(
          "the key ends at %s unless you renew it with an OIDC token: hapax access renew %s"
              .formatted(expiryOf(info), info.accessKeyId()));
    }
  }

  static void renewed(Output output, AccessKeys.Listed key) {
    output.confirm(fieldsOf(key), "the key " + key.accessKeyId() + " ends at " + expiryOf(key));
  }

  public static void listed(Output output, AccessKeys.Listed key) {
    KeyLimits limits = key.limits();
    output.result(
        fieldsOf(key),
        "%s  buckets: %s  prefixes: %s  actions: %s  expires: %s  %s"
            .formatted(
                key.accessKeyId(),
                orAll(limits.buckets()),
                orAll(limits.prefixes()),
                orAll(limits.actions()),
                expiryOf(key) + key.subject().map(it -> "  renewed by: " + it).orElse(""),
                key.label())
            .strip());
  }

  public static void revoked(Output output, String id) {
    output.confirm(Output.fields("accessKeyId", id), "revoked the key " + id);
  }

  private static String expiryOf(AccessKeys.Listed key) {
    return key.limits().expires().map(Text::time).orElse("never");
  }

  private static String orAll(List<String> limit) {
    return limit.isEmpty() ? "all" : String.join(",", limit);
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
        limits.expires(),
        "subject",
        key.subject(),
        "renewableUntil",
        key.renewableUntil());
  }
}

package dev.hapax.sdk;

import dev.hapax.api.AccessKeyApi;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.sdk.transport.Rest;
import dev.hapax.sdk.transport.Retries;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** A tenant's access keys. Only the operator, or a key without limits, may use this. */
public final class AccessKeys {
  /**
   * A key without its secrets.
   *
   * @param subject of the OIDC token that made it, if one did; it then needs {@link #renew}
   * @param renewableUntil the expiry that such a key was made with, which no renewal passes
   */
  public record Listed(
      String accessKeyId,
      String label,
      Instant created,
      KeyLimits limits,
      Optional<String> subject,
      Optional<Instant> renewableUntil) {}

  /** A new key. The secret is for S3 and the token for all else, and both are shown only once. */
  public record Issued(Listed info, String secretAccessKey, String token) {
    @Override
    public String toString() {
      return info.toString();
    }
  }

  private final Supplier<Rest> rest;
  private final Retries retries;

  /** The tenant that the operator acts for. It is empty when a tenant acts for itself. */
  private final Optional<String> tenant;

  AccessKeys(Supplier<Rest> rest, Optional<String> tenant, Retries retries) {
    this.rest = rest;
    this.tenant = tenant;
    this.retries = retries;
  }

  /** Makes a key. The request is not retried, since each attempt would make one. */
  public Issued create(String label, KeyLimits limits) {
    var body =
        new AccessKeyApi.KeyLimits(
            Optional.of(label),
            unlessEmpty(limits.buckets()),
            unlessEmpty(limits.prefixes()),
            unlessEmpty(limits.actions()),
            limits.expires());
    return Retries.once(() -> {
      var call =
          tenant
              .map(AccessKeyApi.CREATE_TENANT_ACCESS_KEY::at)
              .orElse(AccessKeyApi.CREATE_ACCESS_KEY.at());
      AccessKeyApi.IssuedKey issued = rest.get().call(call.with(body));
      return new Issued(infoOf(issued.key()), issued.secretAccessKey(), issued.token());
    });
  }

  /** Returns the keys, oldest first, including expired ones. */
  public List<Listed> list() {
    return retries.get(() -> {
      var call =
          tenant.map(AccessKeyApi.TENANT_ACCESS_KEYS::at).orElse(AccessKeyApi.ACCESS_KEYS.at());
      return rest.get().call(call).keys().stream().map(AccessKeys::infoOf).toList();
    });
  }

  /**
   * Makes a key that was made with an OIDC token last a day from now, with the same secrets. This
   * client must have such a token of the same subject.
   */
  public Listed renew(String accessKeyId) {
    return retries.get(() -> {
      Refusal.forbidUnless(tenant.isEmpty(), "the operator cannot renew a tenant's key");
      return infoOf(rest.get().call(AccessKeyApi.RENEW_ACCESS_KEY.at(accessKeyId)));
    });
  }

  public void revoke(String accessKeyId) {
    var call =
        Retries.once(() ->
            tenant.isPresent()
                ? AccessKeyApi.REVOKE_TENANT_ACCESS_KEY.at(tenant.get(), accessKeyId)
                : AccessKeyApi.REVOKE_ACCESS_KEY.at(accessKeyId));
    retries.delete(() -> rest.get().run(call), Reason.NOT_FOUND);
  }

  private static Listed infoOf(AccessKeyApi.AccessKey key) {
    AccessKeyApi.KeyLimits limits = key.limits();
    return new Listed(
        key.accessKeyId(),
        limits.label().orElse(""),
        key.created(),
        new KeyLimits(
            limits.buckets().orElse(List.of()),
            limits.prefixes().orElse(List.of()),
            limits.actions().orElse(List.of()),
            limits.expires()),
        key.subject(),
        key.renewableUntil());
  }

  private static Optional<List<String>> unlessEmpty(List<String> list) {
    return list.isEmpty() ? Optional.empty() : Optional.of(list);
  }
}

package dev.hapax.sdk;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.sdk.transport.Json;
import dev.hapax.sdk.transport.Rest;
import dev.hapax.sdk.transport.Retries;
import dev.hapax.sdk.transport.Routes;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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

  /** The secrets are shown this once: one for S3, and the token for all else. */
  public record Issued(Listed info, String secretAccessKey, String token) {
    @Override
    public String toString() {
      return info.toString();
    }
  }

  private static final String OWN = "/v1/keys";

  private final Supplier<Rest> rest;
  private final String path;
  private final Retries retries;

  AccessKeys(Buckets buckets, Retries retries) {
    this(buckets::checkedRest, OWN, retries);
  }

  AccessKeys(Supplier<Rest> rest, String path, Retries retries) {
    this.rest = rest;
    this.path = path;
    this.retries = retries;
  }

  /** Not tried again, since each attempt makes one. */
  public Issued create(String label, KeyLimits limits) {
    Map<String, Object> fields =
        new HashMap<>(
            Map.of(
                "label",
                label,
                "buckets",
                limits.buckets(),
                "prefixes",
                limits.prefixes(),
                "actions",
                limits.actions(),
                "expires",
                limits.expires()));
    fields.values().removeIf(List.of()::equals);
    return Retries.once(() -> {
      Json key = rest.get().json("POST", path, fields);
      return new Issued(infoOf(key), key.get("secretAccessKey").text(), key.get("token").text());
    });
  }

  /** Oldest first, expired ones too. */
  public List<Listed> list() {
    return retries.get(() ->
        rest.get().json("GET", path, null).list("keys").stream().map(AccessKeys::infoOf).toList());
  }

  /**
   * Makes a key that was made with an OIDC token last a day from now, with the same secrets. This
   * client must have such a token of the same subject.
   */
  public Listed renew(String accessKeyId) {
    return retries.get(() -> {
      Refusal.forbidUnless(path.equals(OWN), "the operator cannot renew a tenant's key");
      return infoOf(
          rest.get().json("POST", path + "/" + Routes.escape(accessKeyId) + "/renew", Map.of()));
    });
  }

  public void revoke(String accessKeyId) {
    retries.delete(
        () -> rest.get().json("DELETE", path + "/" + Routes.escape(accessKeyId), null),
        Reason.NOT_FOUND);
  }

  private static Listed infoOf(Json key) {
    return new Listed(
        key.get("accessKeyId").text(),
        key.get("label").text(),
        key.get("created").instant(),
        new KeyLimits(
            texts(key, "buckets"),
            texts(key, "prefixes"),
            texts(key, "actions"),
            key.optional("expires").map(Json::instant)),
        key.optional("subject").map(Json::text),
        key.optional("renewableUntil").map(Json::instant));
  }

  private static List<String> texts(Json key, String field) {
    return key.optional(field).isEmpty()
        ? List.of()
        : key.list(field).stream().map(Json::text).toList();
  }
}

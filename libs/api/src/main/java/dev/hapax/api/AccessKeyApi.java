package dev.hapax.api;

import static dev.hapax.api.Endpoint.Access.ANY_TOKEN;
import static dev.hapax.api.Endpoint.admin;
import static dev.hapax.api.Endpoint.route;
import static dev.hapax.api.Endpoint.tenant;

import dev.hapax.api.json.Field;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The routes of a tenant's access keys. */
public interface AccessKeyApi {
  Endpoint<Void, Identity> IDENTITY =
      route(ANY_TOKEN, "GET /v1/identity", "What the token is good for").gives(Identity.class);
  Endpoint<KeyLimits, IssuedKey> CREATE_ACCESS_KEY =
      tenant("POST /v1/keys", "Make an access key; needs a key without limits")
          .takes(KeyLimits.class)
          .gives(IssuedKey.class, 201);
  Endpoint<Void, KeyList> ACCESS_KEYS =
      tenant("GET /v1/keys", "The tenant's keys, oldest first").gives(KeyList.class);
  Endpoint<Void, Void> REVOKE_ACCESS_KEY =
      tenant("DELETE /v1/keys/{id}", "Revoke another key; needs a key without limits");
  Endpoint<Void, AccessKey> RENEW_ACCESS_KEY =
      tenant("POST /v1/keys/{id}/renew", "Give a key another day; needs its maker's OIDC token")
          .gives(AccessKey.class);
  Endpoint<KeyLimits, IssuedKey> CREATE_TENANT_ACCESS_KEY =
      admin("POST /v1/admin/tenants/{tenant}/keys", "Make an access key for a tenant")
          .takes(KeyLimits.class)
          .gives(IssuedKey.class, 201);
  Endpoint<Void, KeyList> TENANT_ACCESS_KEYS =
      admin("GET /v1/admin/tenants/{tenant}/keys", "A tenant's keys").gives(KeyList.class);
  Endpoint<Void, Void> REVOKE_TENANT_ACCESS_KEY =
      admin("DELETE /v1/admin/tenants/{tenant}/keys/{id}", "Revoke any of a tenant's keys");

  /** An OIDC token can be both an operator's and a tenant's. */
  record Identity(
      boolean operator, @Nullable String tenant, @Nullable String accessKeyId, KeyLimits limits) {}

  record KeyLimits(
      @Field(max = 128) Optional<String> label,
      @Field(value = "Leave a limit out to set none.", min = 1) Optional<List<String>> buckets,
      @Field(min = 1) Optional<List<String>> prefixes,
      @Field(min = 1, oneOf = "read write delete manage") Optional<List<String>> actions,
      Optional<Instant> expires) {}

  record AccessKey(
      String accessKeyId,
      Instant created,
      @Field(inline = true) KeyLimits limits,
      @Field("Of the OIDC token that made the key, which must renew it daily.")
          Optional<String> subject,
      @Field("Such a key's expiry, which no renewal passes.") Optional<Instant> renewableUntil) {}

  /** The secrets are shown only this once. */
  record IssuedKey(@Field(inline = true) AccessKey key, String secretAccessKey, String token) {}

  record KeyList(List<AccessKey> keys) {}
}

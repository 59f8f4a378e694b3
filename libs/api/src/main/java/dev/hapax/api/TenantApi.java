package dev.hapax.api;

import static dev.hapax.api.Endpoint.admin;
import static dev.hapax.api.Endpoint.tenant;
import static dev.hapax.api.Param.AFTER;
import static dev.hapax.api.Param.BYPASS_GOVERNANCE;
import static dev.hapax.api.Param.LIMIT;

import dev.hapax.api.json.Field;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The routes of tenants, their limits and their usage. */
public interface TenantApi {
  Endpoint<Void, Usage> USAGE =
      tenant("GET /v1/usage", "What the tenant has stored").gives(Usage.class);
  Endpoint<NewTenant, TenantSecrets> CREATE_TENANT =
      admin("POST /v1/admin/tenants", "Make a tenant. Its secrets are shown only here.")
          .takes(NewTenant.class)
          .gives(TenantSecrets.class, 201);
  Endpoint<Void, TenantPage> LIST_TENANTS =
      admin("GET /v1/admin/tenants", "Tenants by name", AFTER, LIMIT).gives(TenantPage.class);
  Endpoint<Void, Tenant> SHOW_TENANT =
      admin("GET /v1/admin/tenants/{tenant}", "One tenant").gives(Tenant.class);
  Endpoint<TenantLimits, Tenant> CHANGE_TENANT =
      admin("PATCH /v1/admin/tenants/{tenant}", "Change the given limits. Null lifts one.")
          .takes(TenantLimits.class)
          .gives(Tenant.class);
  Endpoint<Void, Void> REMOVE_TENANT =
      admin("DELETE /v1/admin/tenants/{tenant}", "Remove it for good", BYPASS_GOVERNANCE);
  Endpoint<Endpoint.NoFields, RotatedKey> ROTATE_TENANT_KEY =
      admin("POST /v1/admin/tenants/{tenant}/rotate-key", "Encrypt new recipes under a new key")
          .takes(Endpoint.NoFields.class)
          .gives(RotatedKey.class);

  record NewTenant(
      @Field(pattern = Param.NAME) String name,
      @Field(pattern = Param.NAME, orElse = "default") String zone,
      @Field(inline = true) TenantLimits limits) {}

  record TenantSecrets(String name, String token, String accessKeyId, String secretAccessKey) {}

  /** Each field sets the field of the same name in the catalog's {@code Tenant} message. */
  record TenantLimits(
      @Field(value = "On logical bytes.", min = 0) Optional<Optional<Long>> quotaBytes,
      @Field(value = "On objects and versions.", min = 0) Optional<Optional<Long>> quotaObjects,
      @Field(value = "On each ingest node.", min = 1, max = 1_000_000_000)
          Optional<Optional<Long>> requestsPerSecond,
      @Field(value = "In and out, on each ingest node.", min = 65_536, max = 1_000_000_000_000L)
          Optional<Optional<Long>> bytesPerSecond,
      @Field(value = "On each ingest node.", min = 1, max = 1_000_000_000)
          Optional<Optional<Long>> concurrentRequests,
      Optional<Boolean> suspended) {}

  record Usage(
      @Field("Before deduplication and compression.") long logicalBytes,
      long objects,
      long buckets,
      long uploads,
      long uploadBytes,
      @Field("This and the next four are null for no limit.") @Nullable Long quotaBytes,
      @Nullable Long quotaObjects,
      @Nullable Long requestsPerSecond,
      @Nullable Long bytesPerSecond,
      @Nullable Long concurrentRequests,
      boolean suspended,
      @Field("This and the next three count from the tenant's creation.") double byteHours,
      long requests,
      long bytesIn,
      long bytesOut) {}

  /** The id tells a tenant from a removed one of the same name, which had another meter. */
  record Tenant(String name, String id, String zone, @Field(inline = true) Usage usage) {}

  record TenantPage(List<Tenant> tenants, @Field(ObjectApi.NEXT) @Nullable String next) {}

  record RotatedKey(String name, int generation) {}
}

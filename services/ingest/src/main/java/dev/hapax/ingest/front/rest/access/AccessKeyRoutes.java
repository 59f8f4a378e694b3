package dev.hapax.ingest.front.rest.access;

import dev.hapax.cluster.CatalogClient;
import dev.hapax.cluster.Route;
import dev.hapax.http.Exchange;
import dev.hapax.http.JsonObject;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.ingest.operations.access.Accounts;
import dev.hapax.ingest.operations.access.Authenticator;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.objects.Names;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Credential;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.s3.wire.Texts;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A tenant's keys, for the tenant and for the operator. Each is a token for REST and an access key
 * for S3, with the same limits.
 */
public final class AccessKeyRoutes implements Router.Routes {
  public static final String OPERATORS_PATH = "/v1/admin/tenants/{tenant}/keys";

  private static final int MAX_LABEL_LENGTH = 128;

  /** A tenant's 1,000 keys are listed in one answer. */
  private static final int MAX_SCOPE_BYTES = 8 * 1024;

  /** So a key outlasts its maker's account at the identity provider by no more than this. */
  private static final Duration RENEW_WITHIN = Duration.ofDays(1);

  private static final List<Scope.Action> ACTIONS =
      List.of(Scope.Action.READ, Scope.Action.WRITE, Scope.Action.DELETE, Scope.Action.MANAGE);

  private final Accounts accounts;
  private final Authenticator authenticator;
  private final CatalogClient catalog;

  public AccessKeyRoutes(Accounts accounts, Authenticator authenticator, CatalogClient catalog) {
    this.accounts = accounts;
    this.authenticator = authenticator;
    this.catalog = catalog;
  }

  @Override
  public void addTo(Router router) {
    router.forTenant("POST /v1/keys", this::create);
    router.forTenant("GET /v1/keys", this::list);
    router.forTenant("DELETE /v1/keys/{id}", this::revoke);
    router.forTenant("POST /v1/keys/{id}/renew", this::renew);
    router.forAdmin("POST " + OPERATORS_PATH, it -> create(it, operatorIn(it)));
    router.forAdmin("GET " + OPERATORS_PATH, it -> list(it, operatorIn(it)));
    router.forAdmin("DELETE " + OPERATORS_PATH + "/{id}", it -> revoke(it, operatorIn(it)));
  }

  /** The operator, acting for the tenant that the path names. */
  private Caller operatorIn(Exchange exchange) {
    Tenant tenant = accounts.tenant(exchange.variable("tenant"));
    exchange.note("tenant", tenant.getName());
    // The catalog would answer 401, as if the operator's own token were bad.
    if (tenant.getRemoved()) {
      throw new Refusal(Reason.NOT_FOUND, "the tenant " + tenant.getName() + " is being removed");
    }
    return new Caller(
        tenant.getId(), Route.of(tenant.getName()), Limits.OPERATOR, Scope.getDefaultInstance());
  }

  private void create(Exchange exchange, Caller caller) {
    caller.requireNoLimits();
    JsonObject json =
        exchange.json().withOnly("label", "buckets", "prefixes", "actions", "expires");
    String label = json.text("label").orElse("");
    Refusal.require(
        label.length() <= MAX_LABEL_LENGTH,
        "a label has at most " + MAX_LABEL_LENGTH + " characters");
    Scope scope = scopeIn(json);
    String tenant =
        catalog
            .query(caller.route(), CatalogQuery.newBuilder().setUsage(caller.tenantId()))
            .getTenant()
            .getName();
    Accounts.Issued issued = accounts.issue(tenant, caller.tenantId(), scope);
    Credential.Builder labelled = issued.credential().toBuilder().setLabel(label);
    if (caller.isFederated()) {
      labelled.setSubject(caller.subject()).setRenewByMillis(nextRenewal());
    }
    Credential credential = labelled.build();
    catalog.run(
        caller.route(),
        CatalogCommand.newBuilder().setAddCredential(credential).setAskedBy(caller.keyId()));
    exchange.note("created", credential.getKeyId());
    Map<String, Object> answer = describe(credential);
    answer.put("secretAccessKey", issued.access().secretAccessKey());
    answer.put("token", issued.access().token());
    exchange.setHeader("Cache-Control", "no-store");
    exchange.sendJson(201, answer);
  }

  private void list(Exchange exchange, Caller caller) {
    caller.requireNoLimits();
    List<Map<String, Object>> keys =
        catalog
            .query(caller.route(), CatalogQuery.newBuilder().setCredentials(caller.tenantId()))
            .getCredentialsList()
            .stream()
            .sorted(Comparator.comparingLong(Credential::getCreatedMillis))
            .map(AccessKeyRoutes::describe)
            .toList();
    exchange.sendJson(200, Map.of("keys", keys));
  }

  private void renew(Exchange exchange, Caller caller) {
    Refusal.forbidUnless(caller.isFederated(), "renewing a key needs an OIDC token");
    String id = exchange.variable("id");
    Credential credential =
        Optional.of(catalog.query(caller.route(), CatalogQuery.newBuilder().setCredential(id)))
            .map(CatalogResult::getCredential)
            .filter(it -> it.getTenantId().equals(caller.tenantId()))
            .orElseThrow(() -> new Refusal(Reason.NOT_FOUND, "the tenant has no such key"));
    Scope bound = Authenticator.boundScopeOf(credential);
    if (bound.hasExpiresMillis() && bound.getExpiresMillis() <= System.currentTimeMillis()) {
      throw new Refusal(
          Reason.CONFLICT, "the key is past the expiry that it was made with; make another");
    }
    CatalogCommand.RenewCredential.Builder renewal =
        CatalogCommand.RenewCredential.newBuilder()
            .setTenantId(caller.tenantId())
            .setKeyId(id)
            .setSubject(caller.subject())
            .setRenewByMillis(nextRenewal());
    catalog.run(caller.route(), CatalogCommand.newBuilder().setRenewCredential(renewal));
    authenticator.forget(id);
    exchange.note("renewed", id);
    exchange.sendJson(
        200, describe(credential.toBuilder().setRenewByMillis(renewal.getRenewByMillis()).build()));
  }

  private static long nextRenewal() {
    return System.currentTimeMillis() + RENEW_WITHIN.toMillis();
  }

  private void revoke(Exchange exchange, Caller caller) {
    caller.requireNoLimits();
    String id = exchange.variable("id");
    try {
      accounts.revoke(caller.route(), caller.tenantId(), id, caller.keyId());
    } finally {
      // A revocation that fails late has ended the key all the same.
      authenticator.forget(id);
    }
    exchange.note("revoked", id);
    exchange.send(204);
  }

  private static Scope scopeIn(JsonObject json) {
    Scope.Builder scope = Scope.newBuilder();
    limit(json, "buckets").forEach(it -> scope.addBuckets(Names.bucket(it)));
    limit(json, "prefixes").forEach(it -> scope.addPrefixes(Names.keySized(it, "a prefix")));
    limit(json, "actions").forEach(it -> scope.addActions(action(it)));
    json.text("expires").ifPresent(it -> scope.setExpiresMillis(expiry(it)));
    Refusal.require(
        scope.build().getSerializedSize() <= MAX_SCOPE_BYTES,
        "a key's buckets and prefixes have at most 8 KiB together");
    return scope.build();
  }

  /** An empty list or prefix may be a script's unset variable, and must not open everything. */
  private static List<String> limit(JsonObject json, String field) {
    Optional<List<String>> given = json.textList(field);
    Refusal.require(
        given.filter(it -> it.isEmpty() || it.contains("")).isEmpty(),
        field + " cannot be or hold something empty; leave it out for no limit");
    return given.orElse(List.of()).stream().distinct().toList();
  }

  private static Scope.Action action(String name) {
    return ACTIONS.stream()
        .filter(it -> Enums.dashed(it).equals(name))
        .findFirst()
        .orElseThrow(() -> Refusal.invalid("an action is read, write, delete or manage"));
  }

  private static long expiry(String time) {
    return Texts.millis(time)
        .filter(it -> it > System.currentTimeMillis())
        .orElseThrow(() ->
            Refusal.invalid("expires must be a time in the future, like 2030-01-31T00:00:00Z"));
  }

  private static Map<String, Object> describe(Credential credential) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("accessKeyId", credential.getKeyId());
    json.put("label", credential.getLabel());
    json.put("created", Instant.ofEpochMilli(credential.getCreatedMillis()).toString());
    json.putAll(limitsOf(Authenticator.scopeOf(credential)));
    if (credential.hasRenewByMillis()) {
      json.put("subject", credential.getSubject());
      Scope bound = Authenticator.boundScopeOf(credential);
      if (bound.hasExpiresMillis()) {
        json.put("renewableUntil", Instant.ofEpochMilli(bound.getExpiresMillis()).toString());
      }
    }
    return json;
  }

  /** A limit that the key does not have is left out. */
  static Map<String, Object> limitsOf(Scope scope) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("buckets", List.copyOf(scope.getBucketsList()));
    json.put("prefixes", List.copyOf(scope.getPrefixesList()));
    json.put("actions", scope.getActionsList().stream().map(Enums::dashed).toList());
    json.values().removeIf(List.of()::equals);
    if (scope.hasExpiresMillis()) {
      json.put("expires", Instant.ofEpochMilli(scope.getExpiresMillis()).toString());
    }
    return json;
  }
}

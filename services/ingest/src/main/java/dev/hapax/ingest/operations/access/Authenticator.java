package dev.hapax.ingest.operations.access;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.protobuf.ByteString;
import dev.hapax.cluster.CatalogClient;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.Route;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.DerivedCredential;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Credential;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.protocol.failure.Reason;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/** Decides who a bearer token or an access key belongs to. */
public final class Authenticator {
  /** Another node accepts a revoked key for up to this long. */
  private static final Duration REMEMBERED_FOR = Duration.ofSeconds(5);

  /** An access key's owner, who is authenticated only once a signature matches the secret. */
  public record AccessKeyOwner(Caller caller, String tenantName, String secret) {
    @Override
    public String toString() {
      return "a claim to " + caller.keyId();
    }
  }

  /** An identity provider's token can be both an operator's and a tenant's. */
  public record Bearer(boolean isOperator, Optional<Caller> caller) {}

  private record Known(Caller caller, String tenantName, Credential credential) {}

  private final CatalogClient catalog;
  private final Cluster cluster;
  private final ByteString adminTokenHash;

  /** Recently checked callers, by the hash of their token. */
  private final Cache<ByteString, Caller> tokens = newCache();

  /** Recently found access keys, by key id. */
  private final Cache<String, AccessKeyOwner> claims = newCache();

  private final Optional<OidcTokens> oidc;

  public Authenticator(
      Cluster cluster, ByteString adminTokenHash, Optional<OidcTokens.Provider> provider) {
    oidc = provider.map(OidcTokens::new);
    catalog = cluster.catalog();
    this.cluster = cluster;
    this.adminTokenHash = adminTokenHash;
  }

  public Caller tenant(String token) {
    ByteString hash = hashOf(token);
    if (Bytes.sameSecret(hash, adminTokenHash)) {
      throw new Refusal(Reason.FORBIDDEN, "this route needs a tenant's token, not the admin token");
    }
    Caller caller = tokens.getIfPresent(hash);
    if (caller == null) {
      caller =
          identityIn(token)
              .map(this::callerOf)
              .orElseGet(() -> check(Token.parse(token).orElseThrow(Authenticator::notValid)));
      tokens.put(hash, caller);
    }
    requireUnexpired(caller);
    return caller;
  }

  /** Requires an operator's token, and returns the operator's name for the audit log. */
  public String admin(String token) {
    if (Bytes.sameSecret(hashOf(token), adminTokenHash)) {
      return "admin";
    }
    Optional<OidcTokens.Identity> identity = identityIn(token);
    if (identity.isEmpty()) {
      var _ = tenant(token);
    } else if (identity.get().isAdmin()) {
      requireUnexpired(identity.get().expiresMillis());
      return Limits.OIDC_PREFIX + identity.get().subject();
    }
    throw new Refusal(Reason.FORBIDDEN, "this route needs the admin token");
  }

  public Bearer bearerOf(String token) {
    Optional<Caller> caller = unlessForbidden(() -> tenant(token));
    boolean isOperator = unlessForbidden(() -> admin(token)).isPresent();
    // If the token is neither, the refusal for a tenant says why.
    return new Bearer(
        isOperator, isOperator || caller.isPresent() ? caller : Optional.of(tenant(token)));
  }

  public Optional<AccessKeyOwner> accessKey(String keyId) {
    Optional<AccessKeyOwner> claim =
        Optional.ofNullable(claims.getIfPresent(keyId)).or(() -> find(keyId).map(this::claim));
    claim.ifPresent(it -> requireUnexpired(it.caller()));
    return claim;
  }

  /** Checks a session's caller again, since a session outlives the request that opened it. */
  public void requireStillValid(Caller caller) {
    if (caller.isFederated()) {
      requireUnexpired(caller);
    } else {
      // The key may have been renewed since the session began.
      var _ = accessKey(caller.keyId()).orElseThrow(Authenticator::notValid);
    }
  }

  /** Returns the caller's tenant as of a moment at which the key was valid. Uses no cache. */
  public Tenant checkUncached(Caller caller) {
    CatalogQuery.Builder query = CatalogQuery.newBuilder();
    CatalogResult found =
        catalog.query(
            caller.route(),
            caller.isFederated()
                ? query.setUsage(caller.tenantId())
                : query.setCredential(caller.keyId()));
    if (!found.hasTenant()) {
      throw notValid();
    }
    return found.getTenant();
  }

  /** Drops a key from the caches after its revocation or renewal. */
  public void forget(String keyId) {
    claims.invalidate(keyId);
    tokens.asMap().values().removeIf(it -> it.keyId().equals(keyId));
  }

  public static ByteString hashOf(String token) {
    return Bytes.sha256(ByteString.copyFromUtf8(token));
  }

  /** A key that needs renewing expires when that is due, and so can make no further keys. */
  public static Scope scopeOf(Credential credential) {
    Scope bound = boundScopeOf(credential);
    boolean isDueFirst =
        credential.hasRenewByMillis()
            && (!bound.hasExpiresMillis()
                || credential.getRenewByMillis() < bound.getExpiresMillis());
    return isDueFirst
        ? bound.toBuilder().setExpiresMillis(credential.getRenewByMillis()).build()
        : bound;
  }

  /** Returns the limits that the key's secrets are bound to. */
  public static Scope boundScopeOf(Credential credential) {
    return Format.CREDENTIAL.parse(credential.getScope(), Scope.parser());
  }

  private Optional<OidcTokens.Identity> identityIn(String token) {
    return oidc.filter(_ -> OidcTokens.looksLikeJwt(token)).map(it -> it.check(token));
  }

  private Caller callerOf(OidcTokens.Identity identity) {
    String name =
        identity
            .tenant()
            .orElseThrow(() ->
                new Refusal(
                    Reason.FORBIDDEN,
                    "the token has no claim " + oidc.orElseThrow().tenantClaim()));
    CatalogResult found = catalog.query(Route.of(name), CatalogQuery.newBuilder().setTenant(name));
    Refusal.forbidUnless(
        found.hasTenant() && !found.getTenant().getRemoved(),
        "the token names no tenant of this cluster");
    return new Caller(
        Bytes.detach(found.getTenant().getId()),
        Route.of(name),
        Limits.OIDC_PREFIX + identity.subject(),
        Scope.newBuilder().setExpiresMillis(identity.expiresMillis()).build());
  }

  private Caller check(Token token) {
    Known known = find(token.keyId()).orElseThrow(Authenticator::notValid);
    if (!Bytes.sameSecret(derive(token, known).getVerifier(), known.credential().getVerifier())) {
      throw notValid();
    }
    return known.caller();
  }

  private DerivedCredential derive(Token token, Known known) {
    return token.derive(cluster.keys(), known.caller().tenantId(), known.credential().getScope());
  }

  private AccessKeyOwner claim(Known known) {
    Caller caller = known.caller();
    var claim =
        new AccessKeyOwner(
            caller,
            known.tenantName(),
            derive(new Token(caller.keyId(), ""), known).getSecretAccessKey());
    claims.put(caller.keyId(), claim);
    return claim;
  }

  private Optional<Known> find(String keyId) {
    if (!Token.isKeyId(keyId)) {
      return Optional.empty();
    }
    Route route = Token.routeOf(keyId);
    return Optional.of(catalog.query(route, CatalogQuery.newBuilder().setCredential(keyId)))
        .filter(CatalogResult::hasCredential)
        .map(found -> {
          Credential credential = found.getCredential();
          var caller =
              new Caller(Bytes.detach(credential.getTenantId()), route, keyId, scopeOf(credential));
          return new Known(caller, found.getTenant().getName(), credential);
        });
  }

  private void requireUnexpired(Caller caller) {
    if (caller.scope().hasExpiresMillis()) {
      requireUnexpired(caller.scope().getExpiresMillis());
    }
  }

  private void requireUnexpired(long expiresMillis) {
    // A token's issuer goes by the real date, so a corrected clock has to count at once.
    if (cluster.time().millis() >= expiresMillis) {
      throw new Refusal(Reason.UNAUTHENTICATED, "the key has expired");
    }
  }

  private static <T> Optional<T> unlessForbidden(Supplier<T> check) {
    try {
      return Optional.of(check.get());
    } catch (Refusal refusal) {
      refusal.rethrowUnless(Reason.FORBIDDEN);
      return Optional.empty();
    }
  }

  private static <K, V> Cache<K, V> newCache() {
    return Caffeine.newBuilder().maximumSize(10_000).expireAfterWrite(REMEMBERED_FOR).build();
  }

  private static Refusal notValid() {
    return new Refusal(Reason.UNAUTHENTICATED, "the token is not valid");
  }
}

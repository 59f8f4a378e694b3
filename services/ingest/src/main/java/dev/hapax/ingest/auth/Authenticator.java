package dev.hapax.ingest.auth;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.protobuf.ByteString;
import dev.hapax.bridge.KeyCourier;
import dev.hapax.ingest.cluster.CatalogClient;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.CheckToken;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.failure.Reason;
import java.time.Duration;

/** Decides who a bearer token belongs to. */
public final class Authenticator {
  private final CatalogClient catalog;
  private final KeyCourier keys;
  private final ByteString adminTokenHash;

  /** By the token's hash. */
  private final Cache<ByteString, Caller> checked =
      Caffeine.newBuilder().maximumSize(10_000).expireAfterWrite(Duration.ofSeconds(5)).build();

  public Authenticator(CatalogClient catalog, KeyCourier keys, ByteString adminTokenHash) {
    this.catalog = catalog;
    this.keys = keys;
    this.adminTokenHash = adminTokenHash;
  }

  public Caller tenant(String token) {
    ByteString hash = hashOf(token);
    if (Bytes.sameSecret(hash, adminTokenHash)) {
      throw new Refusal(Reason.FORBIDDEN, "this route needs a tenant's token, not the admin token");
    }
    Caller caller = checked.getIfPresent(hash);
    if (caller == null) {
      caller = check(Token.parse(token).orElseThrow(Authenticator::notValid));
      checked.put(hash, caller);
    }
    return caller;
  }

  public void admin(String token) {
    if (!Bytes.sameSecret(hashOf(token), adminTokenHash)) {
      var _ = tenant(token);
      throw new Refusal(Reason.FORBIDDEN, "this route needs the admin token");
    }
  }

  public static ByteString hashOf(String token) {
    return Bytes.sha256(ByteString.copyFromUtf8(token));
  }

  private Caller check(Token token) {
    CatalogResult found =
        catalog.query(token.route(), CatalogQuery.newBuilder().setCredential(token.keyId()));
    if (!found.hasCredential()) {
      throw notValid();
    }
    ByteString tenantId = Bytes.detach(found.getCredential().getTenantId());
    CheckToken check =
        CheckToken.newBuilder()
            .setTenantId(tenantId)
            .setKeyId(token.keyId())
            .setTokenSecret(token.secret())
            .setVerifier(found.getCredential().getVerifier())
            .build();
    keys.callAsTenant(tenantId, Calls.CHECK_TOKEN, check);
    return new Caller(tenantId, token.route());
  }

  private static Refusal notValid() {
    return new Refusal(Reason.UNAUTHENTICATED, "the token is not valid");
  }
}

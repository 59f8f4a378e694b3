package dev.hapax.ingest.operations.access;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames.RevokedKey;
import dev.hapax.cluster.CatalogClient;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.ClusterStateClient;
import dev.hapax.cluster.RevokedKeys;
import dev.hapax.cluster.Route;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.ClientEncryptionLimits;
import dev.hapax.protocol.PrivacySettings;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.StorageSettings;
import dev.hapax.protocol.calls.CreateZone;
import dev.hapax.protocol.calls.DerivedCredential;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Credential;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.protocol.catalog.Zone;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.jobs.JobCommand;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Zones, tenants and credentials. Keys are made first, then the catalog record that names them. */
public final class Accounts {
  public static final String DEFAULT = "default";
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,62}");

  /** A new key's secrets. They are shown once, since nothing stored can give the token back. */
  public record Access(String name, String token, String accessKeyId, String secretAccessKey) {}

  public record Issued(Credential credential, Access access) {}

  private final Cluster cluster;
  private final CatalogClient catalog;
  private final ClusterStateClient stateClient;
  private final RevokedKeys revokedKeys;

  public Accounts(Cluster cluster) {
    this.cluster = cluster;
    catalog = cluster.catalog();
    stateClient = cluster.state();
    revokedKeys = new RevokedKeys(cluster.blobs());
  }

  /** Makes the default zone and tenant if they are missing, and a new credential in any case. */
  public Access accessToDefaultTenant() {
    if (findZone(DEFAULT).isEmpty()) {
      createZone(
          CreateZone.newBuilder()
              .setName(DEFAULT)
              .setPrivacy(PrivacySettings.exact())
              .setStorage(StorageSettings.defaults())
              .build());
    }
    Optional<Tenant> tenant = findTenant(DEFAULT);
    if (tenant.isEmpty()) {
      return createTenant(DEFAULT, DEFAULT, Tenant.getDefaultInstance());
    }
    Issued issued = issue(DEFAULT, tenant.get().getId(), Scope.getDefaultInstance());
    catalog.run(
        Route.of(DEFAULT), CatalogCommand.newBuilder().setAddCredential(issued.credential()));
    return issued.access();
  }

  /** Creates a zone, which is private if the request names a member signer. */
  public Zone createZone(CreateZone asked) {
    String name = checked(asked.getName());
    requireNew(findZone(name), "zone", name);
    Zone zone =
        Zone.newBuilder()
            .setName(name)
            .setId(cluster.keymgr().createZone(asked))
            .setPrivacy(asked.getPrivacy())
            .setStorage(asked.getStorage())
            .setSource(ClientEncryptionLimits.checked(asked.getSource()))
            .build();
    catalog.run(Route.of(name), CatalogCommand.newBuilder().setCreateZone(zone));
    return zone;
  }

  /** Creates a tenant with the quotas and limits in {@code settings}. */
  public Access createTenant(String name, String zone, Tenant settings) {
    requireNew(findTenant(checked(name)), "tenant", name);
    ByteString id = cluster.keymgr().createTenant(zone(zone).getId());
    Tenant.Builder tenant = settings.toBuilder().setName(name).setId(id).setZone(zone);
    Issued issued = issue(name, id, Scope.getDefaultInstance());
    CatalogCommand.CreateTenant.Builder create =
        CatalogCommand.CreateTenant.newBuilder()
            .setTenant(tenant)
            .setCredential(issued.credential());
    catalog.run(Route.of(name), CatalogCommand.newBuilder().setCreateTenant(create));
    return issued.access();
  }

  /** Removes the tenant's access, then its keys, then its records. A retry is safe. */
  public void remove(Tenant tenant, CatalogCommand.Bypass bypass) {
    Route route = Route.of(tenant.getName());
    catalog.run(
        route, CatalogCommand.newBuilder().setRemoveTenant(tenant.getId()).setBypass(bypass));
    cluster.keymgr().removeTenant(tenant.getId());
    revokedKeys.deleteAllOf(tenant.getId());
    stateClient.run(JobCommand.newBuilder().setNoteRemoval(ClusterStateClient.nothing()));
    catalog.run(route, CatalogCommand.newBuilder().setForgetTenant(tenant.getId()));
  }

  /**
   * The catalog decides first, so a refused revocation writes no tombstone. The key leaves the list
   * last, so a revocation that fails in between can be asked for again.
   */
  public void revoke(Route route, ByteString tenantId, String keyId, String askedBy) {
    CatalogCommand.RevokeCredential.Builder key =
        CatalogCommand.RevokeCredential.newBuilder().setTenantId(tenantId).setKeyId(keyId);
    long after =
        catalog
            .run(route, CatalogCommand.newBuilder().setRevokeCredential(key).setAskedBy(askedBy))
            .getAfterCheckpoint();
    try {
      // A checkpoint that draws a later number sees the revocation.
      revokedKeys.add(new RevokedKey(tenantId, keyId, after, stateClient.read().getLastNumber()));
    } catch (Refusal refusal) {
      throw new Refusal(
          refusal.reason(),
          "the key no longer works, but a restore could bring it back until you revoke it again: "
              + refusal.getMessage(),
          refusal);
    }
    catalog.run(route, CatalogCommand.newBuilder().setForgetCredential(key));
  }

  public Tenant tenant(String name) {
    return findTenant(checked(name))
        .orElseThrow(() -> new Refusal(Reason.NOT_FOUND, "there is no tenant " + name));
  }

  public Zone zone(String name) {
    return findZone(checked(name))
        .orElseThrow(() -> new Refusal(Reason.NO_SUCH_ZONE, "there is no zone " + name));
  }

  /** Returns the zones whose names follow the given one, in order. */
  public List<Zone> zonesAfter(String name, int limit) {
    CatalogQuery.ListZones.Builder query =
        CatalogQuery.ListZones.newBuilder()
            .setFrom(Bytes.successor(ByteString.copyFromUtf8(name)))
            .setLimit(limit);
    return catalog.partitions().stream()
        .flatMap(route ->
            catalog.query(route, CatalogQuery.newBuilder().setZones(query)).getZonesList().stream())
        .sorted(Comparator.comparing(Zone::getName))
        .limit(limit)
        .toList();
  }

  /** The key works once the catalog has its credential. */
  public Issued issue(String name, ByteString tenantId, Scope scope) {
    Token token = Token.random(Route.of(name));
    DerivedCredential derived = token.derive(cluster.keys(), tenantId, scope.toByteString());
    return new Issued(
        Credential.newBuilder()
            .setKeyId(token.keyId())
            .setTenantId(tenantId)
            .setVerifier(derived.getVerifier())
            .setScope(scope.toByteString())
            .setCreatedMillis(cluster.time().millis())
            .build(),
        new Access(name, token.text(), token.keyId(), derived.getSecretAccessKey()));
  }

  private Optional<Zone> findZone(String name) {
    CatalogResult result = catalog.query(Route.of(name), CatalogQuery.newBuilder().setZone(name));
    return result.hasZone() ? Optional.of(result.getZone()) : Optional.empty();
  }

  private Optional<Tenant> findTenant(String name) {
    CatalogResult result = catalog.query(Route.of(name), CatalogQuery.newBuilder().setTenant(name));
    return result.hasTenant() ? Optional.of(result.getTenant()) : Optional.empty();
  }

  /** The catalog has the last word. This check only avoids making keys that nothing names. */
  private static void requireNew(Optional<?> existing, String kind, String name) {
    if (existing.isPresent()) {
      throw new Refusal(Reason.ALREADY_EXISTS, "there is already a " + kind + " named " + name);
    }
  }

  private static String checked(String name) {
    Refusal.require(
        NAME.matcher(name).matches(),
        "a name has 1 to 63 letters, digits, '.', '_' and '-', and starts with a letter or digit");
    return name;
  }
}

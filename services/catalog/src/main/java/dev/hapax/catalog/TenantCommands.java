package dev.hapax.catalog;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors;
import dev.hapax.messaging.state.State;
import dev.hapax.messaging.state.Table;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogReply;
import dev.hapax.protocol.catalog.Credential;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.protocol.catalog.Zone;
import dev.hapax.protocol.failure.Reason;
import java.util.Optional;
import java.util.Set;

/** The commands on zones, tenants and credentials. */
final class TenantCommands {
  static final int MAX_KEYS = 1000;

  private static final Set<Integer> CHANGEABLE =
      Set.of(
          Tenant.QUOTA_BYTES_FIELD_NUMBER,
          Tenant.QUOTA_OBJECTS_FIELD_NUMBER,
          Tenant.REQUESTS_PER_SECOND_FIELD_NUMBER,
          Tenant.BYTES_PER_SECOND_FIELD_NUMBER,
          Tenant.CONCURRENT_REQUESTS_FIELD_NUMBER,
          Tenant.SUSPENDED_FIELD_NUMBER);

  private final State state;
  private final Purges purges;

  TenantCommands(State state, Purges purges) {
    this.state = state;
    this.purges = purges;
  }

  void createZone(Zone zone) {
    requireFree(CatalogTables.ZONES, zone.getName(), "zone");
    CatalogTables.ZONES.put(state, zone.getNameBytes(), zone);
  }

  void createTenant(CatalogCommand.CreateTenant command) {
    requireFree(CatalogTables.TENANT_NAMES, command.getTenant().getName(), "tenant");
    requireFree(CatalogTables.CREDENTIALS, command.getCredential().getKeyId(), "key");
    save(command.getTenant());
    save(command.getCredential());
  }

  void addCredential(Credential credential, String askedBy) {
    ByteString tenantId = CatalogTables.tenant(state, credential.getTenantId()).getId();
    if (!askedBy.isEmpty()) {
      requireNotRevoked(askedBy);
      if (CatalogTables.TENANT_CREDENTIALS.page(state, tenantId, tenantId, MAX_KEYS).size()
          == MAX_KEYS) {
        throw new Refusal(
            Reason.QUOTA_EXCEEDED,
            "a tenant has at most " + MAX_KEYS + " keys; revoke those that have expired");
      }
    }
    requireFree(CatalogTables.CREDENTIALS, credential.getKeyId(), "key");
    save(credential);
  }

  /**
   * Only a key's maker may renew it, or a colleague's script could keep a former user's key alive.
   */
  void renew(CatalogCommand.RenewCredential command) {
    Credential credential =
        CatalogTables.CREDENTIALS
            .find(state, command.getKeyIdBytes())
            .filter(it -> it.getTenantId().equals(command.getTenantId()))
            .orElseThrow(() -> new Refusal(Reason.NOT_FOUND, "the tenant has no such key"));
    if (!credential.hasRenewByMillis()) {
      throw new Refusal(Reason.CONFLICT, "only a key that was made with an OIDC token is renewed");
    }
    Refusal.forbidUnless(
        credential.getSubject().equals(command.getSubject()),
        "only the user who made the key may renew it");
    put(credential.toBuilder().setRenewByMillis(command.getRenewByMillis()).build());
  }

  /**
   * A key cannot revoke itself, so a tenant cannot lock itself out. The operator may revoke any.
   */
  CatalogReply.Builder revoke(CatalogCommand.RevokeCredential command, String askedBy) {
    requireNotRevoked(askedBy);
    if (askedBy.equals(command.getKeyId())) {
      throw new Refusal(Reason.CONFLICT, "a key cannot revoke itself; make another and use that");
    }
    ByteString key = command.getTenantId().concat(command.getKeyIdBytes());
    Credential credential =
        CatalogTables.TENANT_CREDENTIALS
            .find(state, key)
            .orElseThrow(() -> new Refusal(Reason.NOT_FOUND, "the tenant has no such key"));
    Tenant tenant = CatalogTables.tenant(state, command.getTenantId());
    if (!isRevoked(command.getKeyId())) {
      CatalogTables.CREDENTIALS.delete(state, command.getKeyIdBytes());
      save(tenant.toBuilder().setRevocations(tenant.getRevocations() + 1).build());
    }
    return CatalogReply.newBuilder().setAfterCheckpoint(credential.getAfterCheckpoint());
  }

  void forgetCredential(CatalogCommand.RevokeCredential command) {
    Refusal.require(isRevoked(command.getKeyId()), "the key has not been revoked");
    CatalogTables.TENANT_CREDENTIALS.delete(
        state, command.getTenantId().concat(command.getKeyIdBytes()));
  }

  /** Changes only the named fields, so that two concurrent changes both take effect. */
  void change(CatalogCommand.ChangeTenant command) {
    Tenant given = command.getTenant();
    Tenant.Builder tenant = CatalogTables.tenant(state, given.getId()).toBuilder();
    for (int number : command.getFieldNumbersList()) {
      Refusal.require(CHANGEABLE.contains(number), "that field of a tenant cannot be changed");
      Descriptors.FieldDescriptor field = Tenant.getDescriptor().findFieldByNumber(number);
      tenant =
          given.hasField(field)
              ? tenant.setField(field, given.getField(field))
              : tenant.clearField(field);
    }
    save(tenant.build());
  }

  void requireKey(CatalogCommand.RequireTenantKey command) {
    Tenant tenant = CatalogTables.tenant(state, command.getTenantId());
    save(
        tenant.toBuilder()
            .setKeyVersion(Math.max(tenant.getKeyVersion(), command.getKeyVersion()))
            .build());
  }

  /** The tenant's name stays taken, so that a removal that fails after this can be retried. */
  void remove(ByteString id, Locks.CommandContext context) {
    CatalogTables.TENANTS
        .find(state, id)
        .filter(tenant -> !tenant.getRemoved())
        .ifPresent(tenant -> {
          Locks.requireNoneOf(state, id, context);
          save(tenant.toBuilder().setRemoved(true).build());
        });
  }

  void forget(ByteString id) {
    Optional<Tenant> found = CatalogTables.TENANTS.find(state, id);
    if (found.isEmpty()) {
      return;
    }
    Refusal.require(found.get().getRemoved(), "the tenant has not been removed");
    CatalogTables.TENANTS.delete(state, id);
    CatalogTables.TENANT_NAMES.delete(state, found.get().getNameBytes());
    CatalogTables.TENANT_CREDENTIALS
        .page(state, id, id, Integer.MAX_VALUE)
        .values()
        .forEach(credential -> CatalogTables.CREDENTIALS.delete(state, credential.getKeyIdBytes()));
    CatalogTables.removeUsage(state, id);
    CatalogTables.BY_TENANT.forEach(table -> purges.purge(table.keyOf(id)));
  }

  private void save(Tenant tenant) {
    CatalogTables.TENANT_NAMES.put(state, tenant.getNameBytes(), tenant);
    CatalogTables.TENANTS.put(state, tenant.getId(), tenant);
  }

  private void save(Credential given) {
    put(given.toBuilder().setAfterCheckpoint(CatalogTables.partition(state).getSnapshot()).build());
  }

  private void put(Credential credential) {
    CatalogTables.CREDENTIALS.put(state, credential.getKeyIdBytes(), credential);
    CatalogTables.TENANT_CREDENTIALS.put(
        state, credential.getTenantId().concat(credential.getKeyIdBytes()), credential);
  }

  private void requireNotRevoked(String keyId) {
    boolean isKey = !keyId.equals(Limits.OPERATOR) && !keyId.startsWith(Limits.OIDC_PREFIX);
    if (isKey && isRevoked(keyId)) {
      throw new Refusal(Reason.UNAUTHENTICATED, "the key has been revoked");
    }
  }

  private boolean isRevoked(String keyId) {
    return CatalogTables.CREDENTIALS.find(state, CatalogTables.text(keyId)).isEmpty();
  }

  private void requireFree(Table<?> table, String name, String kind) {
    if (table.find(state, CatalogTables.text(name)).isPresent()) {
      throw new Refusal(Reason.ALREADY_EXISTS, "there is already a " + kind + " named " + name);
    }
  }
}

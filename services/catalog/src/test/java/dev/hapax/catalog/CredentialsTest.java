package dev.hapax.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.Credential;
import org.junit.jupiter.api.Test;

class CredentialsTest {
  private final CatalogPartition catalog = new CatalogPartition();

  /** Its first key has the id "acme" too. */
  private final ByteString tenant = catalog.newTenant("acme", 0);

  @Test
  void theOperatorIsHeldToTheTenantsNumberOfKeys() {
    for (int key = 1; key < TenantCommands.MAX_KEYS; key++) {
      assertThat(add("key-" + key)).isEqualTo(CatalogPartition.CREATED);
    }

    assertThat(add("one more")).isEqualTo("QUOTA_EXCEEDED");
  }

  @Test
  void ofTwoKeysThatRevokeEachOtherOneRemains() {
    assertThat(add("other")).isEqualTo(CatalogPartition.CREATED);

    assertThat(revoke("other", "acme")).isEqualTo(CatalogPartition.DONE);
    assertThat(revoke("acme", "other")).isEqualTo("UNAUTHENTICATED");
    assertThat(catalog.run(CatalogCommand.newBuilder().setForgetCredential(key("acme"))))
        .isEqualTo("INVALID");
  }

  @Test
  void aRepeatedRevocationCountsOnce() {
    assertThat(revoke("acme", Limits.OPERATOR)).isEqualTo(CatalogPartition.DONE);
    assertThat(revoke("acme", Limits.OPERATOR)).isEqualTo(CatalogPartition.DONE);

    assertThat(catalog.ask(CatalogQuery.newBuilder().setUsage(tenant)).getTenant().getRevocations())
        .isEqualTo(1);
  }

  /** A tombstone names the checkpoints that hold its key by that number. */
  @Test
  void aRenewalKeepsTheKeysFirstCheckpointAndRevivesNoRevokedKey() {
    catalog.run(
        CatalogCommand.newBuilder()
            .setAddCredential(
                Credential.newBuilder().setTenantId(tenant).setKeyId("key").setRenewByMillis(1)));
    catalog.run(CatalogCommand.newBuilder().setOpenSnapshot(7));
    CatalogCommand.RenewCredential.Builder renewal =
        CatalogCommand.RenewCredential.newBuilder()
            .setTenantId(tenant)
            .setKeyId("key")
            .setRenewByMillis(2);
    assertThat(catalog.run(CatalogCommand.newBuilder().setRenewCredential(renewal)))
        .isEqualTo(CatalogPartition.DONE);
    assertThat(catalog.ask(CatalogQuery.newBuilder().setCredential("key")).getCredential())
        .extracting(Credential::getRenewByMillis, Credential::getAfterCheckpoint)
        .containsExactly(2L, 0L);
    assertThat(revoke("key", Limits.OPERATOR)).isEqualTo(CatalogPartition.DONE);
    assertThat(catalog.run(CatalogCommand.newBuilder().setRenewCredential(renewal)))
        .isEqualTo("NOT_FOUND");
  }

  private String add(String keyId) {
    return catalog.run(
        CatalogCommand.newBuilder()
            .setAddCredential(Credential.newBuilder().setTenantId(tenant).setKeyId(keyId))
            .setAskedBy(Limits.OPERATOR));
  }

  private String revoke(String keyId, String askedBy) {
    return catalog.run(
        CatalogCommand.newBuilder().setRevokeCredential(key(keyId)).setAskedBy(askedBy));
  }

  private CatalogCommand.RevokeCredential.Builder key(String keyId) {
    return CatalogCommand.RevokeCredential.newBuilder().setTenantId(tenant).setKeyId(keyId);
  }
}

package dev.hapax.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.Zone;
import dev.hapax.protocol.keys.Mode;
import java.util.List;
import org.junit.jupiter.api.Test;

class CatalogNamesTest {
  private final CatalogPartition catalog = new CatalogPartition();
  private final ByteString tenant = catalog.newTenant("one", 0);

  @Test
  void aTakenNameOrKeyIdIsRefusedAndLeavesNothing() {
    assertThat(catalog.run(Commands.createTenant(Bytes.randomId(), "one", "free", 0)))
        .isEqualTo("ALREADY_EXISTS");
    assertThat(catalog.run(Commands.createTenant(Bytes.randomId(), "free", "one", 0)))
        .isEqualTo("ALREADY_EXISTS");
    assertThat(catalog.ask(CatalogQuery.newBuilder().setTenant("free")).hasTenant()).isFalse();
    assertThat(catalog.ask(CatalogQuery.newBuilder().setCredential("free")).hasCredential())
        .isFalse();
    assertThat(
            catalog
                .ask(CatalogQuery.newBuilder().setCredential("one"))
                .getCredential()
                .getTenantId())
        .isEqualTo(tenant);
    CatalogCommand.Builder zone =
        CatalogCommand.newBuilder().setCreateZone(Zone.newBuilder().setName("one"));
    assertThat(List.of(catalog.run(zone), catalog.run(zone)))
        .containsExactly(CatalogPartition.CREATED, "ALREADY_EXISTS");
  }

  @Test
  void aBucketKeepsItsMode() {
    catalog.run(Commands.createBucket(tenant, "b", Mode.SEALED));
    assertThat(catalog.run(Commands.createBucket(tenant, "b", Mode.GATEWAY)))
        .isEqualTo("ALREADY_EXISTS");
    assertThat(catalog.run(Commands.put(Commands.name(tenant, "b", "k"))))
        .isEqualTo("NO_SUCH_BUCKET");
  }

  @Test
  void anUploadThatMissedARotationOfItsTenantsKeyMustTryAgain() {
    catalog.run(Commands.createBucket(tenant, "b", Mode.GATEWAY));
    catalog.run(
        CatalogCommand.newBuilder()
            .setRequireTenantKey(
                CatalogCommand.RequireTenantKey.newBuilder().setTenantId(tenant).setKeyVersion(1)));
    CatalogCommand.Builder put = Commands.put(Commands.name(tenant, "b", "k"));
    put.getPutObjectBuilder().setKeyVersion(0);
    assertThat(catalog.run(put)).isEqualTo("OUTDATED");
    put.getPutObjectBuilder().setKeyVersion(1);
    assertThat(catalog.run(put)).isEqualTo(CatalogPartition.CREATED);
  }

  @Test
  void bucketsAreBoundedAndNamedWithoutAZeroByte() {
    assertThat(catalog.run(Commands.createBucket(tenant, "a\0b", Mode.GATEWAY)))
        .isEqualTo("INVALID");
    for (int i = 0; i < BucketCommands.MAX_BUCKETS; i++) {
      assertThat(catalog.run(Commands.createBucket(tenant, "b" + i, Mode.GATEWAY)))
          .isEqualTo(CatalogPartition.CREATED);
    }
    assertThat(catalog.run(Commands.createBucket(tenant, "more", Mode.GATEWAY)))
        .isEqualTo("QUOTA_EXCEEDED");
  }
}

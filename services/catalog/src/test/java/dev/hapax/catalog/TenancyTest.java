package dev.hapax.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.bucket.BucketChange;
import dev.hapax.protocol.bucket.Versioning;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.Recipe;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TenancyTest {
  private static final long HOUR = 3_600_000;

  private final CatalogPartition catalog = new CatalogPartition();
  private final ByteString tenant = catalog.newTenant("tenant", 1000);

  @BeforeEach
  void makeABucket() {
    catalog.run(Commands.createBucket(tenant, "files", Mode.GATEWAY));
  }

  @Test
  void bytesCountForAsLongAsTheyAreKept() {
    put("a", 100, HOUR);
    put("b", 10, 3 * HOUR);
    catalog.run(
        Commands.delete(Commands.name(tenant, "files", "a"), Conditions.getDefaultInstance())
            .setSteadyMillis(4 * HOUR));

    assertThat(byteHoursAt(9 * HOUR)).isEqualTo(3 * 100 + 6 * 10);
  }

  @Test
  void aNodeWhoseClockIsBehindMakesNoHourCountTwice() {
    put("a", 100, HOUR);
    put("b", 0, 3 * HOUR);
    put("c", 0, 2 * HOUR);

    assertThat(byteHoursAt(4 * HOUR)).isEqualTo(300);
  }

  @Test
  void aKeptVersionCountsAsAnObjectAndAReplacedOneDoesNot() {
    change(Tenant.newBuilder().setQuotaObjects(1), Tenant.QUOTA_OBJECTS_FIELD_NUMBER);
    assertThat(List.of(put("a", 1, 0), put("a", 1, 0), put("b", 1, 0)))
        .containsExactly("created", "done", "QUOTA_EXCEEDED");

    catalog.run(
        CatalogCommand.newBuilder()
            .setConfigureBucket(
                CatalogCommand.ConfigureBucket.newBuilder()
                    .setTenantId(tenant)
                    .setBucket("files")
                    .setChange(BucketChange.newBuilder().setVersioning(Versioning.ENABLED))));

    assertThat(put("a", 1, 0)).isEqualTo("QUOTA_EXCEEDED");
  }

  @Test
  void aChangeTouchesOnlyTheNamedLimitsAndNothingElseCanBeNamed() {
    change(
        Tenant.newBuilder().setSuspended(true).setQuotaObjects(0), Tenant.SUSPENDED_FIELD_NUMBER);
    assertThat(put("a", 1, 0)).isEqualTo("SUSPENDED");

    change(Tenant.newBuilder(), Tenant.SUSPENDED_FIELD_NUMBER);
    assertThat(List.of(put("a", 1, 0), put("b", 1000, 0)))
        .containsExactly("created", "QUOTA_EXCEEDED");
    assertThat(change(Tenant.newBuilder().setZone("other"), Tenant.ZONE_FIELD_NUMBER))
        .isEqualTo("INVALID");
  }

  private String put(String key, long size, long millis) {
    Recipe recipe = Recipe.newBuilder().setVersion(Bytes.randomId()).setSize(size).build();
    return catalog.run(
        Commands.put(Commands.name(tenant, "files", key), recipe, Conditions.getDefaultInstance())
            .setSteadyMillis(millis));
  }

  private String change(Tenant.Builder settings, int field) {
    return catalog.run(
        CatalogCommand.newBuilder()
            .setChangeTenant(
                CatalogCommand.ChangeTenant.newBuilder()
                    .setTenant(settings.setId(tenant))
                    .addFieldNumbers(field)));
  }

  private double byteHoursAt(long millis) {
    return catalog
        .ask(
            CatalogQuery.newBuilder()
                .setAccounts(
                    CatalogQuery.ListAccounts.newBuilder().setLimit(1).setSteadyMillis(millis)))
        .getAccounts(0)
        .getMeter()
        .getByteHours();
  }
}

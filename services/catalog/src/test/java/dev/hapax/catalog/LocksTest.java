package dev.hapax.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.VersionIds;
import dev.hapax.protocol.bucket.ObjectLock;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogCommand.DeleteObject;
import dev.hapax.protocol.catalog.CatalogReply;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.object.Retention;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.protocol.object.VersionState;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the passing of time, which the commands bring with them, does to a retention. */
class LocksTest {
  private static final long END = 1_000_000;

  private final CatalogPartition catalog = new CatalogPartition();
  private final ByteString tenant = catalog.newTenant("t", Long.MAX_VALUE);
  private final ObjectName name = Commands.name(tenant, "b", "key");
  private VersionId locked;

  @BeforeEach
  void lockOneVersion() {
    CatalogCommand.Builder create = Commands.createBucket(tenant, "b", Mode.GATEWAY);
    create.getCreateBucketBuilder().getBucketBuilder().setLock(ObjectLock.getDefaultInstance());
    catalog.reply(create);
    locked =
        put(
            VersionState.newBuilder()
                .setRetention(
                    Retention.newBuilder().setMode(Retention.Mode.COMPLIANCE).setUntilMillis(END)));
  }

  @Test
  void lifecycleCannotRemoveItBeforeItsEnd() {
    put(VersionState.newBuilder());

    assertThat(delete(locked, DeleteObject.Place.NONCURRENT, END - 1)).isEqualTo("LOCKED");
    assertThat(delete(locked, DeleteObject.Place.NONCURRENT, END)).isEqualTo(CatalogPartition.DONE);
  }

  @Test
  void lifecycleSparesAVersionThatHasBecomeCurrentAgain() {
    delete(put(VersionState.newBuilder()), DeleteObject.Place.ANYWHERE, 0);

    assertThat(delete(locked, DeleteObject.Place.NONCURRENT, END)).isEqualTo("PRECONDITION_FAILED");
  }

  @Test
  void lifecycleSparesAVersionWhoseTagsHaveChanged() {
    DeleteObject.Builder delete =
        DeleteObject.newBuilder().setName(name).setVersion(locked).setTags(Bytes.randomId());

    assertThat(catalog.run(CatalogCommand.newBuilder().setNowMillis(END).setDeleteObject(delete)))
        .isEqualTo("PRECONDITION_FAILED");
  }

  @Test
  void aMarkerIsAloneOnlyOnceAllBehindItHasGone() {
    CatalogCommand.Builder command = Commands.delete(name, Conditions.getDefaultInstance());
    command.getDeleteObjectBuilder().setMarkerVersion(Bytes.randomId());
    CatalogReply reply = catalog.reply(command);
    VersionId marker = VersionIds.of(reply.getVersion(), reply.getVersionState());

    assertThat(delete(marker, DeleteObject.Place.ALONE, END)).isEqualTo("PRECONDITION_FAILED");
    delete(locked, DeleteObject.Place.NONCURRENT, END);
    assertThat(delete(marker, DeleteObject.Place.ALONE, END)).isEqualTo(CatalogPartition.DONE);
  }

  @Test
  void theTenantCanBeRemovedOnlyAfterItsLatestEnd() {
    CatalogCommand.Builder longer = CatalogCommand.newBuilder();
    longer
        .getAmendVersionBuilder()
        .setName(name)
        .setVersion(locked)
        .getRetentionBuilder()
        .setMode(Retention.Mode.COMPLIANCE)
        .setUntilMillis(2 * END);
    catalog.reply(longer);
    CatalogCommand.Builder removal =
        CatalogCommand.newBuilder()
            .setRemoveTenant(tenant)
            .setBypass(CatalogCommand.Bypass.GOVERNANCE);

    assertThat(catalog.run(removal.setNowMillis(2 * END - 1))).isEqualTo("LOCKED");
    assertThat(catalog.run(removal.setNowMillis(2 * END))).isEqualTo(CatalogPartition.DONE);
  }

  private VersionId put(VersionState.Builder versionState) {
    CatalogReply reply =
        catalog.reply(
            Commands.put(
                name,
                Recipe.newBuilder()
                    .setVersion(Bytes.randomId())
                    .setVersionState(versionState)
                    .build(),
                Conditions.getDefaultInstance()));
    return VersionIds.of(reply.getVersion(), reply.getVersionState());
  }

  private String delete(VersionId version, DeleteObject.Place place, long now) {
    return catalog.run(
        CatalogCommand.newBuilder()
            .setNowMillis(now)
            .setDeleteObject(
                DeleteObject.newBuilder().setName(name).setVersion(version).setPlace(place)));
  }
}

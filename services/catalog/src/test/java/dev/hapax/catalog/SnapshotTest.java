package dev.hapax.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.catalog.Records;
import dev.hapax.protocol.catalog.Usage;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SnapshotTest {
  private final CatalogPartition catalog = new CatalogPartition();
  private final ByteString tenant = catalog.newTenant("tenant", Long.MAX_VALUE);

  @BeforeEach
  void makeABucket() {
    catalog.run(Commands.createBucket(tenant, "bucket", Mode.GATEWAY));
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void thePagesOfASnapshotShowOneMomentWhateverChangesBetweenThem(long seed) {
    var random = new Random(seed);
    churn(random, 9000);
    catalog.run(CatalogCommand.newBuilder().setOpenSnapshot(1));
    Map<ByteString, ByteString> expected = checkpointed();

    Map<ByteString, ByteString> read = new LinkedHashMap<>();
    int pages = 0;
    for (ByteString from = ByteString.EMPTY; pages == 0 || !from.isEmpty(); pages++) {
      churn(random, random.nextInt(5000));
      catalog.restart();
      Records page = scan(1, from);
      page.getEntriesList()
          .forEach(entry -> assertThat(read.put(entry.getKey(), entry.getValue())).isNull());
      from = page.getNext();
    }
    assertThat(pages).isGreaterThan(2);
    assertThat(read).containsExactlyEntriesOf(expected);

    catalog.run(CatalogCommand.newBuilder().setCloseSnapshot(1));
    catalog.maintain();
    assertThat(catalog.state.countKeys('S')).isZero();
  }

  @Test
  void aLaterSnapshotEndsTheOneBefore() {
    catalog.run(CatalogCommand.newBuilder().setOpenSnapshot(1));
    catalog.run(CatalogCommand.newBuilder().setOpenSnapshot(2));
    assertThatThrownBy(() -> scan(1, ByteString.EMPTY)).hasMessageContaining("later checkpoint");
    assertThat(catalog.run(CatalogCommand.newBuilder().setCloseSnapshot(1))).isEqualTo("CONFLICT");
    assertThat(catalog.run(CatalogCommand.newBuilder().setOpenSnapshot(1))).isEqualTo("CONFLICT");
  }

  @Test
  void aLargeTenantIsShutOutAtOnceAndPurgedInRoundsEvenAcrossARestore() {
    for (int i = 0; i < 30_000; i++) {
      catalog.run(Commands.put(Commands.name(tenant, "bucket", "key" + i)));
    }
    catalog.run(CatalogCommand.newBuilder().setRemoveTenant(tenant));
    assertThat(catalog.run(Commands.put(Commands.name(tenant, "bucket", "late"))))
        .isEqualTo("UNAUTHENTICATED");
    assertThat(catalog.ask(CatalogQuery.newBuilder().setCredential("tenant")).hasCredential())
        .isFalse();
    catalog.run(CatalogCommand.newBuilder().setForgetTenant(tenant));
    assertThat(catalog.state.countKeys('o')).isPositive();

    var restored = new CatalogPartition();
    Records.Builder records = Records.newBuilder();
    checkpointed().forEach((key, value) -> records.addEntriesBuilder().setKey(key).setValue(value));
    assertThat(catalog.run(CatalogCommand.newBuilder().setRestoring(true))).isEqualTo("CONFLICT");
    restored.run(CatalogCommand.newBuilder().setRestoring(true));
    restored.maintain();
    restored.run(CatalogCommand.newBuilder().setRestore(records));
    restored.run(CatalogCommand.newBuilder().setRestoring(false));
    restored.run(CatalogCommand.newBuilder().setRestoring(true));
    assertThat(restored.run(CatalogCommand.newBuilder().setRestore(records))).isEqualTo("CONFLICT");
    IntStream.range(0, 3).forEach(_ -> restored.maintain());
    // Only the partition's sum is left.
    assertThat(restored.state.entries.keySet())
        .filteredOn(CatalogTables::isCheckpointed)
        .containsExactly(ByteString.copyFromUtf8("u"));
    assertThat(CatalogTables.usage(restored.state, ByteString.EMPTY))
        .isEqualTo(Usage.getDefaultInstance());
  }

  private void churn(Random random, int changes) {
    for (int i = 0; i < changes; i++) {
      ObjectName name = Commands.name(tenant, "bucket", "key" + random.nextInt(12_000));
      Conditions none = Conditions.getDefaultInstance();
      catalog.run(
          random.nextInt(3) == 0
              ? Commands.delete(name, none)
              : Commands.put(name, Recipe.newBuilder().setSize(i).build(), none));
    }
  }

  private Map<ByteString, ByteString> checkpointed() {
    return new LinkedHashMap<>(
        catalog.state.entries.subMap(
            CatalogTables.FIRST_CHECKPOINTED, CatalogTables.PAST_CHECKPOINTED));
  }

  private Records scan(long snapshot, ByteString from) {
    return catalog
        .ask(
            CatalogQuery.newBuilder()
                .setScan(CatalogQuery.Scan.newBuilder().setSnapshot(snapshot).setFrom(from)))
        .getRecords();
  }
}

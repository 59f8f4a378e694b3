package dev.hapax.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.keys.Mode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AppliedCommandsTest {
  private final CatalogPartition catalog = new CatalogPartition();
  private final ByteString tenant = catalog.newTenant("one", 0);
  private final ByteString id = Bytes.randomId();
  private final CatalogCommand create =
      Commands.createBucket(tenant, "b", Mode.GATEWAY).setBasis(1).build();

  @Test
  void aRepeatIsAnsweredAgainButNotAppliedEvenAfterARestart() {
    catalog.run(id, create);
    catalog.run(Commands.deleteBucket(tenant, "b"));
    catalog.restart();
    assertThat(catalog.run(id, create)).isEqualTo(CatalogPartition.CREATED);
    assertThat(catalog.ask(CatalogQuery.newBuilder().setBuckets(tenant)).getBucketsList())
        .isEmpty();
  }

  @Test
  void aRefusedCommandStaysRefused() {
    ByteString putId = Bytes.randomId();
    CatalogCommand put = Commands.put(Commands.name(tenant, "b", "k")).build();
    catalog.run(putId, put);
    catalog.run(id, create);
    assertThat(catalog.run(putId, put)).isEqualTo("NO_SUCH_BUCKET");
  }

  @Test
  void aCommandIsRememberedForExactlyAsLongAsItIsAdmitted() {
    catalog.run(id, create);
    catalog.moveTo(1 + AppliedCommands.WINDOW);
    catalog.maintain();
    assertThat(catalog.run(id, create)).isEqualTo(CatalogPartition.CREATED);
    catalog.maintain();
    assertThat(catalog.state.countKeys('a')).isZero();
    assertThat(catalog.run(id, create)).isEqualTo("UNAVAILABLE");
  }

  @ParameterizedTest
  @ValueSource(longs = {-1, 2})
  void aBasisThatNobodyCanHaveSeenIsRefused(long basis) {
    assertThat(catalog.run(id, create.toBuilder().setBasis(basis).build()))
        .isEqualTo("UNAVAILABLE");
  }

  @Test
  void forgettingGoesInBoundedRounds() {
    for (int i = 0; i < 25_000; i++) {
      catalog.run(Bytes.of(i), create);
    }
    catalog.moveTo(2 * AppliedCommands.WINDOW);
    catalog.maintain();
    assertThat(catalog.state.countKeys('a')).isEqualTo(5001);
    assertThat(catalog.isBehind()).isTrue();
    catalog.maintain();
    assertThat(catalog.state.countKeys('a')).isZero();
    assertThat(catalog.isBehind()).isFalse();
  }
}

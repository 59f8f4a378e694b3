package dev.hapax.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogCommand.Destage;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.catalog.StagedVersion;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.recipe.Segment;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StagingQueueTest {
  private static final String NODE = "a";
  private static final Segment STORED = Segment.newBuilder().setId(Bytes.randomId()).build();

  private final CatalogPartition catalog = new CatalogPartition();
  private final ByteString tenant = catalog.newTenant("t", Long.MAX_VALUE);

  @BeforeEach
  void createBucket() {
    catalog.reply(Commands.createBucket(tenant, "b", Mode.GATEWAY));
  }

  @Test
  void aFewVersionsWaitSecondsForTheirOwnNodeAndAMinuteForAnother() {
    stage("key", 5000);

    assertThat(due(NODE, 2_999)).isEmpty();
    assertThat(due(NODE, 3_000)).hasSize(1);
    assertThat(due("other", 59_999)).isEmpty();
    assertThat(due("other", 60_000)).hasSize(1);
  }

  @Test
  void aFullBatchIsDueAtOnce() {
    IntStream.range(0, 30).forEach(i -> stage("key" + i, Limits.SMALL_BYTES));

    assertThat(due(NODE, 0)).hasSize(24);
  }

  @Test
  void destagingChangesNothingButTheRootAndEmptiesTheQueue() {
    stage("key", 5000);
    Recipe before = recipeOf("key");

    destage(due(NODE, 3_000).getFirst(), 0);

    assertThat(recipeOf("key")).isEqualTo(before.toBuilder().setRoot(STORED).clearTicket().build());
    assertThat(due(NODE, 60_000)).isEmpty();
    assertThat(Staging.queue(catalog.state).getBytes()).isZero();
  }

  @Test
  void aLateRootDoesNotReachTheVersionThatHasReplacedItsOwn() {
    stage("key", 5000);
    StagedVersion first = due(NODE, 3_000).getFirst();
    stage("key", 6000);
    Recipe second = recipeOf("key");

    destage(first, 0);

    assertThat(recipeOf("key")).isEqualTo(second);
    assertThat(due(NODE, 3_000)).extracting(StagedVersion::getRecipe).containsExactly(second);
  }

  @Test
  void chunksOfAClosedGenerationAreRefused() {
    stage("key", 5000);
    catalog.reply(CatalogCommand.newBuilder().setCloseBelow(1));

    assertThat(destage(due(NODE, 3_000).getFirst(), 0)).isEqualTo("OUTDATED");
    assertThat(recipeOf("key").getTicket()).isNotEmpty();
    assertThat(destage(due(NODE, 3_000).getFirst(), 1)).isEqualTo(CatalogPartition.DONE);
  }

  @Test
  void aVersionThatFailsMakesWayForTheOthers() {
    stage("failing", 5000);
    stage("next", 5000);
    StagedVersion failing = due(NODE, 3_000).getFirst();

    catalog.reply(
        CatalogCommand.newBuilder().setDestage(Destage.newBuilder().addEntries(entryOf(failing))));

    assertThat(due(NODE, 3_000)).extracting(it -> it.getName().getKey()).containsExactly("next");
    assertThat(due(NODE, 60_000))
        .extracting(it -> it.getName().getKey())
        .containsExactly("next", "failing");
  }

  @Test
  void aLongQueueFirstAsksForNoMoreAndThenRefusesThem() {
    stage("first", 32 << 20);
    assertThat(Staging.hasRoom(catalog.state)).isFalse();

    assertThat(stage("second", 224 << 20)).isEqualTo(CatalogPartition.CREATED);
    assertThat(stage("third", 5000)).isEqualTo("UNAVAILABLE");
    assertThat(catalog.run(Commands.put(name("unstaged")))).isEqualTo(CatalogPartition.CREATED);
  }

  private String stage(String key, long size) {
    Recipe recipe =
        Recipe.newBuilder()
            .setVersion(Bytes.randomId())
            .setSize(size)
            .setTicket(Bytes.randomId())
            .build();
    CatalogCommand.Builder put = Commands.put(name(key), recipe, Conditions.getDefaultInstance());
    put.getPutObjectBuilder().setNode(NODE);
    return catalog.run(put);
  }

  private List<StagedVersion> due(String node, long steadyMillis) {
    CatalogQuery.Builder query = CatalogQuery.newBuilder();
    query.getNextStagedBuilder().setNode(node).setSteadyMillis(steadyMillis);
    return catalog.ask(query).getStagedList();
  }

  private String destage(StagedVersion staged, long generation) {
    return catalog.run(
        CatalogCommand.newBuilder()
            .setDestage(
                Destage.newBuilder()
                    .setGeneration(generation)
                    .addEntries(entryOf(staged).setRoot(STORED))));
  }

  private static Destage.Entry.Builder entryOf(StagedVersion staged) {
    return Destage.Entry.newBuilder()
        .setNumber(staged.getNumber())
        .setVersion(staged.getVersion().getVersion());
  }

  private Recipe recipeOf(String key) {
    return new VersionHistory(catalog.state, name(key)).current().orElseThrow();
  }

  private ObjectName name(String key) {
    return Commands.name(tenant, "b", key);
  }
}

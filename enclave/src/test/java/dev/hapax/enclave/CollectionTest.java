package dev.hapax.enclave;

import static dev.hapax.enclave.rig.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.rig.HostCollection;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.calls.Rewrap;
import dev.hapax.protocol.calls.Trace;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.recipe.Segment;
import java.util.List;
import org.junit.jupiter.api.Test;

class CollectionTest {
  private static final ByteString DATA = Samples.randomBytes(1, 1_000_000);
  private static final ByteString PIECE = DATA.substring(100_000, 400_000);

  private final MemoryHost host = new MemoryHost(1, 1000);
  private final ByteString zone = host.enclaves.newZone(Samples.exact());
  private final ObjectName name = host.newName(zone);
  private final HostCollection collection = new HostCollection(host, zone);

  @Test
  void whatIsNotMarkedGoesChunkByChunkAndLeavesTheIndexAndTopK() {
    host.put(name, DATA);
    Recipe kept = host.put(name, PIECE);
    collection.open();
    collection.mark(name, kept);
    collection.sweepAndCompact();

    assertThat(host.segmentBytes()).isBetween((long) PIECE.size(), PIECE.size() * 11L / 10);
    assertThat(host.get(name, kept)).isEqualTo(PIECE);
    assertThat(host.get(name, host.put(name, DATA))).isEqualTo(DATA);
  }

  @Test
  void whatAShardHandsOutDuringAMarkSetStays() {
    host.put(name, DATA);
    collection.open();
    Recipe unmarked = host.put(name, PIECE);
    collection.sweepAndCompact();
    assertThat(host.get(name, unmarked)).isEqualTo(PIECE);
  }

  @Test
  void aDamagedSegmentComesBackPieceByPieceAtItsOldAddresses() {
    Recipe recipe = host.put(name, DATA);
    ByteString id = host.segments.keySet().iterator().next();
    host.segments.compute(
        id, (_, it) -> it.toBuilder().setBody(Samples.flip(it.getBody(), 1000)).build());
    assertThat(collection.examine(id)).isEmpty();
    assertThat(lacksAnyOf(recipe)).isTrue();

    host.put(host.newName(zone), DATA.substring(0, 100_000));
    assertThat(collection.rewrite(id, collection.examine(id)).getDamaged()).isTrue();
    assertThat(host.open(name, recipe).range(0, 30_000)).isEqualTo(DATA.substring(0, 30_000));
    assertRefused(Reason.DAMAGED, () -> host.get(name, recipe));

    host.put(host.newName(zone), DATA);
    assertThat(collection.rewrite(id, collection.examine(id)).getDamaged()).isFalse();
    assertThat(lacksAnyOf(recipe)).isFalse();
    assertThat(host.get(name, recipe)).isEqualTo(DATA);
  }

  @Test
  void aDonorWithOtherChunksOrAnotherBodyGivesNothing() {
    host.put(name, DATA);
    List<Segment> segments = List.copyOf(host.segments.values());
    Segment lost = segments.getFirst();
    host.segments.put(lost.getId(), lost.toBuilder().clearBody().build());
    Segment disguised = lost.toBuilder().setBody(segments.get(1).getBody()).build();
    assertThat(collection.rewrite(lost.getId(), List.of(segments.get(1), disguised)).getBody())
        .isEmpty();
  }

  @Test
  void onlyWhatWasRewrittenOutlivesItsDataKey() {
    Recipe rewritten = host.put(name, DATA);
    List<ByteString> ids = List.copyOf(host.segments.keySet());
    Recipe left = host.put(name, Samples.randomBytes(2, 50_000));
    host.enclaves.rewrap(zone, Rewrap.newBuilder().setRotate(true));
    host.enclaves.rewrap(name.getTenantId(), Rewrap.newBuilder().setRotate(true));
    ids.forEach(id -> collection.rewrite(id, List.of()));
    assertRefused(
        Reason.INVALID, () -> host.enclaves.rewrap(zone, Rewrap.newBuilder().setRetireBelow(2)));
    host.enclaves.rewrap(zone, Rewrap.newBuilder().setRetireBelow(1));

    assertThat(host.get(name, rewritten)).isEqualTo(DATA);
    assertRefused(Reason.DAMAGED, () -> host.get(name, left));
    assertThat(Format.keyVersionOf(host.put(name, PIECE).getHeader())).isEqualTo(1);
  }

  @Test
  void aChangedRecipeIsNotTraced() {
    Recipe recipe = host.put(name, PIECE);
    Segment root = recipe.getRoot();
    for (Recipe.Builder changed :
        List.of(
            recipe.toBuilder().setSize(1),
            recipe.toBuilder().setHeader(Samples.flip(recipe.getHeader(), 50)),
            recipe.toBuilder().setRoot(host.put(name, DATA).getRoot()),
            recipe.toBuilder()
                .setRoot(root.toBuilder().setManifest(Samples.flip(root.getManifest(), 50))))) {
      assertRefused(Reason.DAMAGED, () -> collection.mark(name, changed.build()));
    }
    assertRefused(
        Reason.DAMAGED, () -> collection.mark(name.toBuilder().setKey("other").build(), recipe));
  }

  @Test
  void aPageWithADamagedBodyIsNamedAndStillKeepsItsChunks() {
    Recipe recipe = host.put(name, PIECE);
    Recipe.Builder damaged = recipe.toBuilder();
    damaged.getRootBuilder().setBody(Samples.flip(recipe.getRoot().getBody(), 50));
    Trace.Builder trace = Trace.newBuilder();
    trace.addRecipesBuilder().setName(name).setRecipe(damaged);
    assertThat(collection.trace(trace).getDamagedIdsList())
        .containsExactly(recipe.getRoot().getId());

    collection.open();
    collection.mark(name, damaged.build());
    collection.sweepAndCompact();

    assertThat(host.get(name, recipe)).isEqualTo(PIECE);
  }

  private boolean lacksAnyOf(Recipe recipe) {
    collection.open();
    collection.markSound();
    return collection.lacksAnyOf(name, recipe);
  }
}

package dev.hapax.standalone.operator;

import static dev.hapax.standalone.fixture.Content.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.shard.SegmentRecord;
import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.StateStores;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.rocksdb.RocksDBException;

/**
 * The server is stopped once, each object's records are damaged in one way, and it starts again.
 */
class StateTamperingIT {
  private static final List<String> RECIPE_VICTIMS =
      List.of(
          "flipped-header",
          "flipped-root",
          "truncated",
          "shrunk",
          "grown",
          "swapped-a",
          "swapped-b",
          "foreign-root",
          "swapped-tenant");
  private static final List<String> INDEX_VICTIMS =
      List.of("flipped-index", "truncated-index", "swapped-index");
  private static final Map<String, Admin.Zone> ZONES = new HashMap<>();
  private static final Map<String, Tenant> INDEX_OWNERS = new HashMap<>();

  private static Server server;
  private static Tenant tenant;
  private static Tenant neighbour;

  @BeforeAll
  static void storeAndTamper(@TempDir Path home) throws Exception {
    server = new Server(home).start();
    Admin.Zone zone = server.admin().newZone();
    tenant = server.admin().newTenant(zone);
    neighbour = server.admin().newTenant(zone);
    RECIPE_VICTIMS.forEach(key -> store(tenant, key));
    store(tenant, "untouched");
    neighbour.put("swapped-tenant", content("neighbour")).expect(201);
    List<Path> moved = server.containersWrittenBy(() -> store(tenant, "moved"));
    for (String key : INDEX_VICTIMS) {
      ZONES.put(key, server.admin().newZone());
      INDEX_OWNERS.put(key, server.admin().newTenant(ZONES.get(key)));
      store(INDEX_OWNERS.get(key), key);
    }
    server.stop();
    try (var state = new StateStores(server)) {
      damageRecipes(state);
      swapLocations(state, moved);
      damageIndex(state);
    }
    server.start();
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @ParameterizedTest
  @FieldSource("RECIPE_VICTIMS")
  void aDamagedRecipeGivesAnError(String key) throws IOException {
    tenant.assertUnreadable(key, content(key));
  }

  @Test
  void theOtherSideOfASwapBetweenTenantsGetsAnErrorToo() throws IOException {
    neighbour.assertUnreadable("swapped-tenant", content("neighbour"));
  }

  @Test
  void swappedLocationsGiveAnError() throws IOException {
    tenant.assertUnreadable("moved", content("moved"));
  }

  @Test
  void anUntouchedObjectStillReads() {
    tenant.assertHolds("untouched", content("untouched"));
  }

  @ParameterizedTest
  @FieldSource("INDEX_VICTIMS")
  void aDamagedIndexValueIsReportedAndTakenAsAMiss(String key) throws IOException {
    Tenant owner = INDEX_OWNERS.get(key);
    Admin admin = server.admin();
    long damaged = admin.metric("hapax_dedup_index_damaged_total");
    long stored = admin.settledBytes();

    owner.put("again", content(key)).expect(201);

    owner.assertHolds("again", content(key));
    owner.assertHolds(key, content(key));
    assertThat(admin.metric("hapax_dedup_index_damaged_total")).isGreaterThan(damaged);
    assertThat(admin.settledBytes() - stored).isGreaterThan(MIB);
    assertThat(server.output()).containsPattern("ERROR .* index values failed their check");
  }

  private static void damageRecipes(StateStores state) throws RocksDBException {
    edit(recipe(state, "flipped-header"), it -> it.setHeader(flipped(it.getHeader())));
    edit(
        recipe(state, "flipped-root"),
        it -> it.setRoot(it.getRoot().toBuilder().setBody(flipped(it.getRoot().getBody()))));
    edit(recipe(state, "shrunk"), it -> it.setSize(it.getSize() - 1));
    edit(recipe(state, "grown"), it -> it.setSize(it.getSize() + 1));
    Recipe untouched = Format.RECIPE.decode(recipe(state, "untouched").value(), Recipe.parser());
    edit(recipe(state, "foreign-root"), it -> it.setRoot(untouched.getRoot()));
    StateStores.Entry cut = recipe(state, "truncated");
    cut.overwrite(cut.value().substring(0, cut.value().size() / 2));
    recipe(state, "swapped-a").swapWith(recipe(state, "swapped-b"));
    List<StateStores.Entry> ofBothTenants = recipes(state, "swapped-tenant");
    ofBothTenants.get(0).swapWith(ofBothTenants.get(1));
  }

  private static void swapLocations(StateStores state, List<Path> containers)
      throws RocksDBException {
    List<StateStores.Entry> locations =
        state.entriesUnder("hapax.dedup").stream()
            .filter(it -> it.key().byteAt(0) == 'l' && Format.SEGMENT_RECORD.isKindOf(it.value()))
            .filter(it -> {
              String id =
                  HexFormat.of()
                      .formatHex(
                          Format.SEGMENT_RECORD
                              .decode(it.value(), SegmentRecord.parser())
                              .getLocation()
                              .getContainerId()
                              .toByteArray());
              return containers.stream().anyMatch(container -> container.endsWith(id));
            })
            .toList();
    locations.get(0).swapWith(locations.get(1));
  }

  private static void damageIndex(StateStores state) throws RocksDBException {
    for (StateStores.Entry entry : index(state, "flipped-index")) {
      entry.overwrite(flipped(entry.value()));
    }
    for (StateStores.Entry entry : index(state, "truncated-index")) {
      entry.overwrite(entry.value().substring(0, entry.value().size() - 1));
    }
    List<StateStores.Entry> swapped = index(state, "swapped-index");
    for (int i = 0; i < swapped.size(); i++) {
      swapped.get(i).overwrite(swapped.get((i + 1) % swapped.size()).value());
    }
  }

  private static List<StateStores.Entry> index(StateStores state, String key) {
    ByteString prefix =
        ByteString.copyFromUtf8("i")
            .concat(ByteString.fromHex(ZONES.get(key).id()).substring(0, 8));
    return state.entriesUnder("hapax.dedup").stream()
        .filter(it -> it.key().startsWith(prefix))
        .toList();
  }

  private static List<StateStores.Entry> recipes(StateStores state, String key) {
    return state.entriesUnder("hapax.catalog").stream()
        .filter(it -> it.key().endsWith(ByteString.copyFromUtf8("files\0" + key)))
        .toList();
  }

  private static StateStores.Entry recipe(StateStores state, String key) {
    return recipes(state, key).getFirst();
  }

  private static void edit(StateStores.Entry entry, UnaryOperator<Recipe.Builder> change)
      throws RocksDBException {
    Recipe recipe = Format.RECIPE.decode(entry.value(), Recipe.parser());
    entry.overwrite(
        ByteString.copyFrom(Format.RECIPE.encode(change.apply(recipe.toBuilder()).build())));
  }

  private static ByteString flipped(ByteString bytes) {
    byte[] copy = bytes.toByteArray();
    copy[copy.length / 2] ^= 1;
    return ByteString.copyFrom(copy);
  }

  private static void store(Tenant owner, String key) {
    owner.put(key, content(key)).expect(201);
  }

  /** All of one size, so that no swap is caught by its length. */
  private static byte[] content(String key) {
    return Content.random(key.hashCode(), MIB);
  }
}

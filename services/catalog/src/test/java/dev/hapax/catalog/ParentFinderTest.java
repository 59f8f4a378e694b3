package dev.hapax.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.Recipe;
import java.time.LocalDate;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParentFinderTest {
  private final CatalogPartition catalog = new CatalogPartition();
  private final ByteString tenant = catalog.newTenant("t", Long.MAX_VALUE);

  @BeforeEach
  void createBuckets() {
    catalog.reply(Commands.createBucket(tenant, "b", Mode.GATEWAY));
    catalog.reply(Commands.createBucket(tenant, "a", Mode.GATEWAY));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          db-2                       | db-1 db-2 db-3                            | db-2
          db/2027-01-01.sql          | db/2026-12-30.sql db/2026-12-31.sql       | db/2026-12-31.sql
          2027-01-01/db              | 2026-12-31/db 2026-12-31/web 2027-01-01/a | 2026-12-31/db
          host2/20270101T0300.tar    | host1/20270101T0300.tar host2/20261231T0259.tar | host2/20261231T0259.tar
          v10.img                    | v1.img v8.img v9.img                      | v9.img
          linux-6.1.176.tar          | linux-6.1.170.tar linux-5.15.200.tar      | linux-6.1.170.tar
          dump-2027-01-01-c9ab.sql   | dump-2026-12-31-e41f.sql                  | dump-2026-12-31-e41f.sql
          é😀-2027.db                | é😀-2025.db                               | é😀-2025.db
          2027-01-01/db              | 2026-12-31/web                            |
          db-1                       | db-2                                      |
          notes                      | names                                     |
          .hapax-backup/packs/02     | .hapax-backup/packs/01                    |
          """)
  void theParentIsTheKeyItselfOrTheOneBeforeInItsSeries(String key, String stored, String parent) {
    List.of(stored.split(" ", -1)).forEach(it -> put("b", it, 100_000));

    assertThat(parentsOf(query(key))).isEqualTo(parent == null ? List.of() : List.of(parent));
  }

  @Test
  void amongManyDatesItIsTheLatestEarlierOne() {
    var random = new Random(1);
    var keys = new TreeSet<String>();
    for (int i = 0; i < 500; i++) {
      String key = "db/" + LocalDate.of(2020, 1, 1).plusDays(random.nextInt(3000)) + ".sql";
      String expected = keys.floor(key);

      assertThat(parentsOf(query(key))).isEqualTo(expected == null ? List.of() : List.of(expected));

      keys.add(key);
      put("b", key, 100_000);
    }
  }

  @Test
  void otherBucketsTinyObjectsAndKeysBeyondTheCallersPrefixesAreNoParents() {
    put("a", "night-2", 100_000);
    put("b", "night-2", 100);
    put("b", "night-1", 100_000);

    assertThat(parentsOf(query("night-2").addPrefixes("night-"))).containsExactly("night-1");
    assertThat(parentsOf(query("night-2").addPrefixes("night-2"))).isEmpty();
  }

  @Test
  void namedKeysKeepTheirPlacesWhetherTheyAreFoundOrNot() {
    put("b", "packs/one", 100_000);
    put("b", "secret", 100_000);

    assertThat(
            parentsOf(
                query("packs/new")
                    .addPrefixes("packs/")
                    .addAllKeys(List.of("packs/gone", "secret", "packs/one"))))
        .containsExactly("", "", "packs/one");
  }

  private CatalogQuery.FindParents.Builder query(String key) {
    return CatalogQuery.FindParents.newBuilder().setName(Commands.name(tenant, "b", key));
  }

  private List<String> parentsOf(CatalogQuery.FindParents.Builder query) {
    return catalog.ask(CatalogQuery.newBuilder().setFindParents(query)).getParentsList().stream()
        .map(it -> it.getName().getKey())
        .toList();
  }

  private void put(String bucket, String key, long size) {
    Recipe recipe = Recipe.newBuilder().setVersion(Bytes.randomId()).setSize(size).build();
    catalog.reply(
        Commands.put(Commands.name(tenant, bucket, key), recipe, Conditions.getDefaultInstance()));
  }
}

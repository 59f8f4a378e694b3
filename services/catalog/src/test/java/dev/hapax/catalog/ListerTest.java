package dev.hapax.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.Listing;
import dev.hapax.protocol.keys.Mode;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ListerTest {
  /** The last two sort one way in UTF-8 and the other way in Java's UTF-16. */
  private static final List<String> LETTERS =
      List.of(
          "a",
          "a",
          "/",
          "/",
          "0",
          ".",
          "\0",
          "é",
          Character.toString(0xffff),
          Character.toString(0x10ffff));

  private static final Comparator<String> BYTE_ORDER =
      Comparator.comparing(
          ByteString::copyFromUtf8, ByteString.unsignedLexicographicalComparator());

  private final CatalogPartition catalog = new CatalogPartition();
  private final ByteString tenant = catalog.newTenant("one", 0);

  @ParameterizedTest(name = "seed {0}")
  @ValueSource(ints = {1, 2, 3, 4})
  void pagesAgreeWithASortedSet(int seed) {
    var random = new Random(seed);
    List<String> keys =
        Stream.generate(() -> word(random, 1 + random.nextInt(5))).limit(200).toList();
    fill("b", keys);
    fill("a", List.of("before"));
    fill("bb", List.of("after"));
    for (int round = 0; round < 300; round++) {
      CatalogQuery.ListObjects.Builder query =
          query(1 + random.nextInt(20))
              .setPrefix(word(random, random.nextInt(3)))
              .setDelimiter(word(random, random.nextInt(3)))
              .setAfter(word(random, random.nextInt(4)));
      for (boolean more = true; more; ) {
        Listing page = list(query);
        assertThat(page).as("%s", query).isEqualTo(expected(keys, query.build()));
        query.setAfter(page.getNext());
        more = page.hasNext();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 0, 1001})
  void aLimitOutOfRangeIsRefused(int limit) {
    fill("b", List.of());
    assertThatThrownBy(() -> list(query(limit))).hasMessage("limit is 1 to 1000");
  }

  private static Listing expected(List<String> keys, CatalogQuery.ListObjects query) {
    String delimiter = query.getDelimiter();
    NavigableMap<String, Boolean> isFolded = new TreeMap<>(BYTE_ORDER);
    for (String key : keys) {
      if (key.startsWith(query.getPrefix())) {
        int at = delimiter.isEmpty() ? -1 : key.indexOf(delimiter, query.getPrefix().length());
        isFolded.put(at < 0 ? key : key.substring(0, at) + delimiter, at >= 0);
      }
    }
    List<String> left = List.copyOf(isFolded.tailMap(query.getAfter(), false).keySet());
    Listing.Builder page = Listing.newBuilder();
    for (String entry : left.stream().limit(query.getLimit()).toList()) {
      if (isFolded.get(entry)) {
        page.addPrefixes(entry);
      } else {
        page.addObjects(Listing.Entry.newBuilder().setKey(entry));
      }
    }
    return (left.size() > query.getLimit() ? page.setNext(left.get(query.getLimit() - 1)) : page)
        .build();
  }

  private CatalogQuery.ListObjects.Builder query(int limit) {
    return CatalogQuery.ListObjects.newBuilder().setTenantId(tenant).setBucket("b").setLimit(limit);
  }

  private Listing list(CatalogQuery.ListObjects.Builder query) {
    return catalog.ask(CatalogQuery.newBuilder().setListObjects(query)).getListing();
  }

  private void fill(String bucket, List<String> keys) {
    catalog.run(Commands.createBucket(tenant, bucket, Mode.GATEWAY));
    keys.forEach(key -> catalog.run(Commands.put(Commands.name(tenant, bucket, key))));
  }

  private static String word(Random random, int length) {
    return String.join("", random.ints(length, 0, LETTERS.size()).mapToObj(LETTERS::get).toList());
  }
}

package dev.hapax.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.VersionIds;
import dev.hapax.protocol.bucket.Versioning;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogReply;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.catalog.Listing;
import dev.hapax.protocol.catalog.Records;
import dev.hapax.protocol.catalog.Usage;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.recipe.Segment;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random writes, deletes and changes of versioning, against a list of versions for each key. */
class HistoryModelTest {
  private static final List<String> KEYS =
      List.of("a", "a\0", "a\0b", "a/", "a/b", "a/b/c", "a0", "b/x", "é");

  private record Version(
      ByteString id, long size, boolean marker, boolean versioned, VersionId name) {}

  private final CatalogPartition catalog = new CatalogPartition();
  private final ByteString tenant = catalog.newTenant("t", Long.MAX_VALUE);

  /** Newest first. The keys' order as strings is their byte order. */
  private final SortedMap<String, List<Version>> model = new TreeMap<>();

  private Versioning versioning = Versioning.OFF;

  static IntStream seeds() {
    return IntStream.range(0, 30);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theCatalogAgreesWithTheModel(int seed) {
    var random = new Random(seed);
    catalog.reply(Commands.createBucket(tenant, "b", Mode.GATEWAY));
    for (int step = 0; step < 150; step++) {
      String key = KEYS.get(random.nextInt(KEYS.size()));
      List<Version> versions = model.computeIfAbsent(key, _ -> new ArrayList<>());
      switch (random.nextInt(12)) {
        case 0 -> setVersioning(random.nextInt(3) == 0 ? Versioning.SUSPENDED : Versioning.ENABLED);
        case 1, 2 -> delete(key, versions);
        case 3, 4, 5 -> deleteVersion(key, versions, random);
        default -> put(key, versions, random.nextInt(100));
      }
      assertFound(key, versions);
      assertListed(
          List.of("", "a", "a/").get(random.nextInt(3)),
          random.nextBoolean() ? "/" : "",
          random.nextInt(1, 6));
    }
    List<Version> real =
        model.values().stream().flatMap(List::stream).filter(it -> !it.marker()).toList();
    Usage usage = catalog.ask(CatalogQuery.newBuilder().setUsage(tenant)).getUsage();
    assertThat(usage.getObjects()).isEqualTo(real.size());
    assertThat(usage.getLogicalBytes()).isEqualTo(real.stream().mapToLong(Version::size).sum());
    catalog.reply(CatalogCommand.newBuilder().setOpenSnapshot(1));
    assertThat(roots(0))
        .isEqualTo(roots(1))
        .isEqualTo(real.stream().map(Version::id).collect(Collectors.toSet()));
  }

  private void setVersioning(Versioning next) {
    versioning = next;
    CatalogCommand.Builder command = CatalogCommand.newBuilder();
    command
        .getConfigureBucketBuilder()
        .setTenantId(tenant)
        .setBucket("b")
        .getChangeBuilder()
        .setVersioning(next);
    catalog.reply(command);
  }

  private void put(String key, List<Version> versions, long size) {
    Recipe recipe =
        Recipe.newBuilder()
            .setVersion(Bytes.randomId())
            .setSize(size)
            .setRoot(Segment.getDefaultInstance())
            .build();
    add(
        versions,
        catalog.reply(Commands.put(name(key), recipe, Conditions.getDefaultInstance())),
        size,
        false);
  }

  private void delete(String key, List<Version> versions) {
    CatalogReply reply = catalog.reply(deletion(key));
    if (versioning == Versioning.OFF) {
      versions.clear();
    } else {
      add(versions, reply, 0, true);
    }
  }

  private void add(List<Version> versions, CatalogReply reply, long size, boolean marker) {
    boolean versioned = versioning == Versioning.ENABLED;
    versions.removeIf(it -> !versioned && !it.versioned());
    versions.addFirst(
        new Version(
            reply.getVersion(),
            size,
            marker,
            versioned,
            versioned
                ? VersionIds.of(reply.getVersion(), reply.getVersionState())
                : VersionId.getDefaultInstance()));
  }

  private void deleteVersion(String key, List<Version> versions, Random random) {
    if (!versions.isEmpty()) {
      CatalogCommand.Builder command = deletion(key);
      command
          .getDeleteObjectBuilder()
          .setVersion(versions.remove(random.nextInt(versions.size())).name());
      catalog.reply(command);
    }
  }

  private CatalogCommand.Builder deletion(String key) {
    CatalogCommand.Builder command = Commands.delete(name(key), Conditions.getDefaultInstance());
    command.getDeleteObjectBuilder().setMayBeMissing(true).setMarkerVersion(Bytes.randomId());
    return command;
  }

  private void assertFound(String key, List<Version> versions) {
    CatalogQuery.FindVersion.Builder find =
        CatalogQuery.FindVersion.newBuilder().setName(name(key));
    assertThat(catalog.ask(CatalogQuery.newBuilder().setFindVersion(find)).getRecipe().getVersion())
        .isEqualTo(versions.isEmpty() ? ByteString.EMPTY : versions.getFirst().id());
    for (Version version : versions) {
      assertThat(
              catalog
                  .ask(CatalogQuery.newBuilder().setFindVersion(find.setVersion(version.name())))
                  .getRecipe()
                  .getVersion())
          .isEqualTo(version.id());
    }
    Listing current =
        catalog.ask(CatalogQuery.newBuilder().setListObjects(range("", "", 100))).getListing();
    assertThat(current.getObjectsList().stream().map(Listing.Entry::getVersion))
        .containsExactlyElementsOf(
            model.values().stream()
                .filter(it -> !it.isEmpty() && !it.getFirst().marker())
                .map(it -> it.getFirst().id())
                .toList());
  }

  private void assertListed(String prefix, String delimiter, int limit) {
    List<Object> expected = new ArrayList<>();
    Set<String> folded = new LinkedHashSet<>();
    model.forEach((key, versions) -> {
      int at = delimiter.isEmpty() ? -1 : key.indexOf(delimiter, prefix.length());
      for (Version version : key.startsWith(prefix) ? versions : List.<Version>of()) {
        var _ =
            at < 0
                ? expected.add(List.of(key, version.id(), version.equals(versions.getFirst())))
                : folded.add(key.substring(0, at + 1));
      }
    });
    List<Object> listed = new ArrayList<>();
    List<String> prefixes = new ArrayList<>();
    CatalogQuery.ListVersions.Builder query =
        CatalogQuery.ListVersions.newBuilder().setRange(range(prefix, delimiter, limit));
    for (boolean more = true; more; ) {
      Listing page = catalog.ask(CatalogQuery.newBuilder().setListVersions(query)).getListing();
      page.getObjectsList()
          .forEach(it -> listed.add(List.of(it.getKey(), it.getVersion(), it.getLatest())));
      prefixes.addAll(page.getPrefixesList());
      more = page.hasNext();
      assertThat(page.getObjectsCount() + page.getPrefixesCount())
          .isBetween(more ? limit : 0, limit);
      query.clearAfterVersion().getRangeBuilder().setAfter(page.getNext());
      if (page.hasNextVersion()) {
        query.setAfterVersion(page.getNextVersion());
      }
    }
    assertThat(listed).isEqualTo(expected);
    assertThat(prefixes).containsExactlyElementsOf(folded);
  }

  /** What a scrub checks, or with a snapshot what a checkpoint gives collection to keep. */
  private Set<ByteString> roots(int snapshot) {
    List<Records.Entry> entries = new ArrayList<>();
    CatalogQuery.Scan.Builder scan = CatalogQuery.Scan.newBuilder().setSnapshot(snapshot);
    do {
      Records page = catalog.ask(CatalogQuery.newBuilder().setScan(scan)).getRecords();
      entries.addAll(page.getEntriesList());
      scan.setFrom(page.getNext());
    } while (!scan.getFrom().isEmpty());
    return entries.stream()
        .filter(Records.Entry::hasOwner)
        .map(entry -> {
          ByteString id = Format.RECIPE.decode(entry.getValue(), Recipe.parser()).getVersion();
          assertThat(model.get(entry.getOwner().getKey()).stream().map(Version::id)).contains(id);
          return id;
        })
        .collect(Collectors.toSet());
  }

  private CatalogQuery.ListObjects.Builder range(String prefix, String delimiter, int limit) {
    return CatalogQuery.ListObjects.newBuilder()
        .setTenantId(tenant)
        .setBucket("b")
        .setPrefix(prefix)
        .setDelimiter(delimiter)
        .setLimit(limit);
  }

  private ObjectName name(String key) {
    return Commands.name(tenant, "b", key);
  }
}

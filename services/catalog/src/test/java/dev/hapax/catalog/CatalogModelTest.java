package dev.hapax.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.Bucket;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.catalog.Usage;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.object.VersionState;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random commands, against a model made of a set and a map. */
class CatalogModelTest {
  private static final long QUOTA = 200;

  // Joined without a separator, bucket "a" with key "bc" would be bucket "ab" with key "c".
  private static final List<String> BUCKETS = List.of("a", "ab");
  private static final List<String> KEYS = List.of("bc", "c", "\0");

  private record Guard(Conditions conditions, boolean holds) {}

  private final CatalogPartition catalog = new CatalogPartition();
  private final List<ByteString> tenants =
      List.of(catalog.newTenant("one", QUOTA), catalog.newTenant("two", QUOTA));
  private final Set<ObjectName> buckets = new HashSet<>();
  private final Map<ObjectName, Recipe> objects = new HashMap<>();

  @ParameterizedTest(name = "seed {0}")
  @ValueSource(ints = {1, 2, 3, 4})
  void agreesWithTheModel(int seed) {
    var random = new Random(seed);
    Set<String> outcomes = new HashSet<>();
    for (int step = 0; step < 2000; step++) {
      ByteString tenant = tenants.get(random.nextInt(2));
      ObjectName name =
          Commands.name(tenant, BUCKETS.get(random.nextInt(2)), KEYS.get(random.nextInt(3)));
      Guard guard = guard(random, objects.get(name));
      Recipe recipe =
          Recipe.newBuilder()
              .setVersion(Bytes.of(step))
              .setSize(10L * random.nextInt(12))
              .setModifiedMillis(random.nextInt(4000))
              .build();
      List<String> actualAndExpected =
          switch (random.nextInt(8)) {
            case 0 ->
                List.of(
                    catalog.run(Commands.createBucket(tenant, name.getBucket(), Mode.GATEWAY)),
                    buckets.add(bucketOf(name)) ? CatalogPartition.CREATED : CatalogPartition.DONE);
            case 1 ->
                List.of(
                    catalog.run(Commands.deleteBucket(tenant, name.getBucket())),
                    deleteBucket(bucketOf(name)));
            case 2, 3, 4 ->
                List.of(
                    catalog.run(Commands.put(name, recipe, guard.conditions())),
                    put(name, recipe, guard));
            default ->
                List.of(
                    catalog.run(Commands.delete(name, guard.conditions())), delete(name, guard));
          };
      assertThat(actualAndExpected.getFirst())
          .as("step %d", step)
          .isEqualTo(actualAndExpected.getLast());
      outcomes.add(actualAndExpected.getFirst());
      assertQueriesAgree(name);
    }
    assertThat(outcomes).as("every outcome was reached").hasSize(7);
  }

  private static Guard guard(Random random, @Nullable Recipe current) {
    boolean exists = current != null;
    boolean same = exists && random.nextBoolean();
    Conditions.Versions.Builder any = Conditions.Versions.newBuilder().setAny(true);
    Conditions.Versions.Builder listed =
        Conditions.Versions.newBuilder().addVersions(same ? current.getVersion() : Bytes.of(-1));
    Conditions.Builder conditions = Conditions.newBuilder();
    return switch (random.nextInt(10)) {
      case 0 -> new Guard(conditions.setMatch(any).build(), exists);
      // If-Match overrides the date.
      case 1 -> new Guard(conditions.setMatch(listed).setUnmodifiedSinceSeconds(0).build(), same);
      case 2 -> new Guard(conditions.setNoneMatch(any).build(), !exists);
      case 3 -> new Guard(conditions.setNoneMatch(listed).build(), !same);
      case 4 ->
          new Guard(
              conditions.setUnmodifiedSinceSeconds(1).build(),
              !exists || current.getModifiedMillis() < 2000);
      default -> new Guard(conditions.build(), true);
    };
  }

  private String deleteBucket(ObjectName bucket) {
    if (objects.keySet().stream().anyMatch(it -> bucketOf(it).equals(bucket))) {
      return "BUCKET_NOT_EMPTY";
    }
    return buckets.remove(bucket) ? CatalogPartition.DONE : "NO_SUCH_BUCKET";
  }

  private String put(ObjectName name, Recipe recipe, Guard guard) {
    if (!buckets.contains(bucketOf(name))) {
      return "NO_SUCH_BUCKET";
    }
    if (!guard.holds()) {
      return "PRECONDITION_FAILED";
    }
    if (recipe.getSize() > room(name)) {
      return "QUOTA_EXCEEDED";
    }
    return objects.put(name, recipe) == null ? CatalogPartition.CREATED : CatalogPartition.DONE;
  }

  private String delete(ObjectName name, Guard guard) {
    if (!buckets.contains(bucketOf(name))) {
      return "NO_SUCH_BUCKET";
    }
    if (!guard.holds()) {
      return "PRECONDITION_FAILED";
    }
    return objects.remove(name) == null ? "NO_SUCH_OBJECT" : CatalogPartition.DONE;
  }

  private void assertQueriesAgree(ObjectName name) {
    ByteString tenant = name.getTenantId();
    assertThat(catalog.ask(CatalogQuery.newBuilder().setUsage(tenant)).getUsage())
        .isEqualTo(usage(List.of(tenant)));
    assertThat(
            catalog
                .ask(CatalogQuery.newBuilder().setTotals(CatalogQuery.Totals.getDefaultInstance()))
                .getUsage())
        .isEqualTo(usage(tenants));
    assertThat(
            catalog.ask(CatalogQuery.newBuilder().setBuckets(tenant)).getBucketsList().stream()
                .map(Bucket::getName)
                .toList())
        .isEqualTo(
            BUCKETS.stream()
                .filter(it -> buckets.contains(Commands.name(tenant, it, "")))
                .toList());
    CatalogQuery.Builder get = CatalogQuery.newBuilder().setObject(name);
    if (objects.containsKey(name)) {
      assertThat(catalog.ask(get).getRecipe())
          .isEqualTo(
              objects.get(name).toBuilder()
                  .setVersionState(VersionState.getDefaultInstance())
                  .build());
      assertThat(
              catalog
                  .ask(
                      CatalogQuery.newBuilder()
                          .setCheckPut(CatalogQuery.CheckPut.newBuilder().setName(name)))
                  .getQuotaLeft())
          .isEqualTo(room(name));
    } else {
      assertThatThrownBy(() -> catalog.ask(get)).isInstanceOf(Refusal.class);
    }
  }

  private long room(ObjectName name) {
    return QUOTA
        - usage(List.of(name.getTenantId())).getLogicalBytes()
        + objects.getOrDefault(name, Recipe.getDefaultInstance()).getSize();
  }

  private Usage usage(List<ByteString> of) {
    List<ObjectName> names =
        objects.keySet().stream().filter(it -> of.contains(it.getTenantId())).toList();
    return Usage.newBuilder()
        .setObjects(names.size())
        .setLogicalBytes(names.stream().mapToLong(it -> objects.get(it).getSize()).sum())
        .setBuckets(buckets.stream().filter(it -> of.contains(it.getTenantId())).count())
        .build();
  }

  private static ObjectName bucketOf(ObjectName name) {
    return name.toBuilder().clearKey().build();
  }
}

package dev.hapax.standalone.sdk;

import static dev.hapax.standalone.fixture.Content.random;
import static dev.hapax.standalone.fixture.SdkSettings.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.protocol.Limits;
import dev.hapax.sdk.Batches;
import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.Content;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.KeyLimits;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.PutOptions;
import dev.hapax.sdk.SmallObject;
import dev.hapax.standalone.fixture.S3;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("contract")
@ExtendWith(SharedServer.class)
class BatchesIT {
  private static final PutOptions ONLY_IF_NEW =
      new PutOptions("", Map.of(), Optional.empty(), true);

  @TempDir Path config;
  private Tenant tenant;
  private HapaxClient hapax;

  @BeforeEach
  void connect(Tenant newTenant) {
    tenant = newTenant;
    hapax = new HapaxClient(SdkSettings.keyed(tenant, config));
  }

  @AfterEach
  void close() {
    hapax.close();
  }

  @Test
  void everySizeComesBackAndWhatIsTooLargeIsLeftOut() {
    hapax.createBucket("b", BucketMode.SEALED);
    List<Integer> sizes = IntStream.range(0, 150).map(i -> i * i * 5).boxed().toList();
    List<SmallObject> objects = new ArrayList<>();
    sizes.forEach(size -> objects.add(object("k" + size, size, PutOptions.NONE)));
    objects.add(7, object("large", Batches.MAX_OBJECT_BYTES + 1, PutOptions.NONE));

    List<ObjectInfo> stored = hapax.batches().put("b", objects);

    assertThat(stored).extracting(it -> (int) it.size()).isEqualTo(sizes);
    sizes.forEach(size -> assertThat(read(hapax, "b", "k" + size)).isEqualTo(random(size, size)));
  }

  @Test
  void anObjectThatTheCatalogRefusesIsNotReportedAsStored() {
    hapax.createBucket("b", BucketMode.SEALED);
    hapax.put("b", "taken", Content.ofBytes(random(1, 1)), PutOptions.NONE);

    List<ObjectInfo> stored =
        hapax
            .batches()
            .put(
                "b",
                List.of(
                    object("twice", 5000, ONLY_IF_NEW),
                    object("twice", 6000, ONLY_IF_NEW),
                    object("taken", 7000, ONLY_IF_NEW)));

    assertThat(stored).extracting(ObjectInfo::size).containsExactly(5000L);
    assertThat(read(hapax, "b", "twice")).hasSize(5000);
    assertThat(read(hapax, "b", "taken")).hasSize(1);
  }

  @Test
  void aLimitedKeyGetsNoFurtherInABatch() {
    hapax.createBucket("b", BucketMode.SEALED);
    hapax.put("b", "theirs/old", Content.ofBytes(random(1, 1)), PutOptions.NONE);
    var limits = new KeyLimits(List.of(), List.of("mine/"), List.of(), Optional.empty());
    String token = hapax.accessKeys().create("", limits).token();

    try (var limited = new HapaxClient(SdkSettings.of(tenant, config).with("HAPAX_TOKEN", token))) {
      assertThat(
              limited
                  .batches()
                  .put(
                      "b",
                      List.of(
                          object("mine/a", 9, PutOptions.NONE),
                          object("theirs/a", 9, PutOptions.NONE))))
          .extracting(ObjectInfo::key)
          .containsExactly("mine/a");
      assertThat(limited.batches().head("b", List.of("mine/a", "theirs/old")))
          .extracting(ObjectInfo::key)
          .containsExactly("mine/a");
    }
    assertThat(hapax.listAll("b", ""))
        .extracting(ObjectInfo::key)
        .containsExactly("mine/a", "theirs/old");
  }

  @ParameterizedTest
  @EnumSource
  void descriptionsAreThoseOfSingleRequests(BucketMode mode) {
    hapax.createBucket("b", mode);
    List<String> keys = IntStream.range(0, Limits.MAX_BATCH + 2).mapToObj(i -> "ä " + i).toList();
    for (String key : keys) {
      var options = new PutOptions("text/plain", Map.of("of", key), Optional.empty(), false);
      hapax.put("b", key, Content.ofBytes(random(1, 10)), options);
    }

    assertThat(hapax.batches().head("b", keys))
        .isEqualTo(keys.stream().map(it -> hapax.head("b", it)).toList());
  }

  @Test
  void theRouteLeavesOutMissingObjectsAndKeepsToAKeysLimits() {
    String route = Tenant.BUCKET + "/descriptions";
    tenant.put("mine/a", "1").expect(201);
    tenant.put("theirs/a", "2").expect(201);
    Tenant limited = S3.limited(tenant, "{'prefixes':['mine/']}").rest();

    assertThat(
            limited
                .call("POST", route, "{'keys':['mine/missing','mine/a']}")
                .expect(200)
                .json()
                .findValuesAsString("key"))
        .containsExactly("mine/a");
    limited.call("POST", route, "{'keys':['mine/a','theirs/a']}").expect(403);
    tenant
        .call("POST", route, "{'keys':[" + "'k',".repeat(Limits.MAX_BATCH) + "'k']}")
        .expectProblem(400, "invalid", "at most 64 keys");
  }

  private static SmallObject object(String key, int size, PutOptions options) {
    return new SmallObject(key, ByteBuffer.wrap(random(size, size)), options);
  }
}

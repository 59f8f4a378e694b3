package dev.hapax.dedup.shard;

import static dev.hapax.enclave.rig.Samples.flip;
import static dev.hapax.enclave.rig.Samples.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.PrivacySettings;
import dev.hapax.protocol.calls.Lookup;
import dev.hapax.protocol.keys.Privacy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Random uploads, restarts, aborted transactions, rotations and damage, as a host sees them. */
class PolicyPropertiesTest {
  private static final int T = 3;
  private static final int SEEDS = 2;
  private static final int STEPS = 120;

  /** Small ones are never offered, and the two large ones share their start. */
  private static final List<ByteString> CONTENTS =
      List.of(
          randomBytes(1, 30_000),
          randomBytes(2, 9000),
          randomBytes(3, 270_000),
          randomBytes(3, 300_000));

  private record Open(ZoneWriter.Started upload, int offeredIn) {}

  private final ShardPartition shard = new ShardPartition(new ShardMachine.Sizes(0, 1024, 0, 8));
  private final Map<ByteString, Integer> writesByTag = new HashMap<>();
  private final List<Open> open = new ArrayList<>();
  private ZoneWriter writer;

  static Stream<Arguments> policies() {
    Map<String, Privacy> policies = new LinkedHashMap<>();
    policies.put("exact", PrivacySettings.exact(300, 2));
    policies.put("epoch", PrivacySettings.epoch(400, 3600));
    policies.put("estimated", PrivacySettings.estimated(T, 1024));
    policies.put("estimated, crowded", PrivacySettings.estimated(T, 8));
    policies.put(
        "estimated, always writing",
        PrivacySettings.estimated(T, 1024).toBuilder().setAlwaysWrite(true).build());
    policies.put("epoch-exact", PrivacySettings.epochExact(T, 1024));
    policies.put("epoch-exact, smaller than a batch", PrivacySettings.epochExact(T, 20));
    policies.put(
        "tuned, with dummies",
        PrivacySettings.tuned(2, 1024).toBuilder().setDummyPercent(50).build());
    return policies.entrySet().stream()
        .flatMap(it ->
            IntStream.range(0, SEEDS)
                .mapToObj(seed -> Arguments.of(it.getKey(), seed, it.getValue())));
  }

  @ParameterizedTest(name = "{0}, seed {1}")
  @MethodSource("policies")
  void boundsHoldAndEverythingReadsBack(String name, int seed, Privacy privacy) {
    writer = new ZoneWriter(shard, privacy);
    var random = new Random(seed);
    for (int step = 0; step < STEPS; step++) {
      takeStep(random);
    }
    List.copyOf(open).forEach(this::finish);
    shard.rotate(writer.zone);
    shard.settle(writer.zone);
    CONTENTS.forEach(writer::put);
    shard.settle(writer.zone);

    writer.assertAllReadBack();
    Map<ByteString, Integer> epochByTag = new HashMap<>();
    for (Lookup lookup : shard.seen.lookups) {
      int epoch = lookup.getEpoch().getNumber();
      lookup
          .getTagsList()
          .forEach(tag -> assertThat(epochByTag.computeIfAbsent(tag, _ -> epoch)).isEqualTo(epoch));
    }
    assertThat(Set.copyOf(epochByTag.values())).as("epochs").hasSizeGreaterThan(1);
    if (privacy.hasEstimated() || privacy.hasEpochExact()) {
      assertThat(Collections.max(writesByTag.values())).as(name).isLessThanOrEqualTo(T);
    } else {
      assertThat(Collections.max(writesByTag.values())).as(name).isGreaterThan(T);
    }
    assertThat(shard.zone(writer.zone).getEntries()).isEqualTo(shard.indexEntries());
  }

  private void takeStep(Random random) {
    ByteString content = CONTENTS.get(random.nextInt(CONTENTS.size()));
    switch (random.nextInt(40)) {
      case 0 -> shard.rotate(writer.zone);
      case 1, 2 -> shard.restart();
      case 3 -> abort(content);
      case 4 -> damageCounters(random);
      case 5, 6, 7, 8, 9, 10 -> shard.maintain();
      default -> {
        if (open.size() > random.nextInt(3)) {
          finish(open.get(random.nextInt(open.size())));
        } else {
          start(content);
        }
      }
    }
  }

  private void start(ByteString content) {
    ZoneWriter.Started upload = writer.start(content);
    boolean offered = upload.window().getParts(0).hasOffer();
    open.add(new Open(upload, offered ? noteWrites().getEpoch().getNumber() : -1));
  }

  /** Storing what was offered in the same epoch is the same write again. */
  private void finish(Open upload) {
    open.remove(upload);
    writer.finish(upload.upload());
    if (!upload.upload().segments().isEmpty()
        && shard.seen.lookups.getLast().getEpoch().getNumber() != upload.offeredIn()) {
      noteWrites();
    }
  }

  private Lookup noteWrites() {
    Lookup lookup = shard.seen.lookups.getLast();
    lookup.getTagsList().forEach(tag -> writesByTag.merge(tag, 1, Integer::sum));
    return lookup;
  }

  /** Its answer reaches nobody, and its task starts again from the state before. */
  private void abort(ByteString content) {
    var committed = new TreeMap<>(shard.state.entries);
    writer.start(content).upload().close();
    shard.state.entries.clear();
    shard.state.entries.putAll(committed);
    shard.restart();
  }

  private void damageCounters(Random random) {
    List<ByteString> keys =
        shard.state.entries.keySet().stream()
            .filter(it -> it.startsWith(ShardTables.COUNTERS))
            .toList();
    if (!keys.isEmpty()) {
      ByteString key = keys.get(random.nextInt(keys.size()));
      shard.state.entries.compute(
          key, (_, box) -> random.nextBoolean() ? null : flip(box, box.size() / 2));
      shard.restart();
    }
  }
}

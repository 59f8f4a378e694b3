package dev.hapax.simulation;

import dev.hapax.messaging.Topics;
import java.time.Duration;
import java.util.random.RandomGenerator;

/** The parameters that a seed draws. The rates are all zero in a seed without faults. */
record SeedParameters(
    int shards,
    int catalogPartitions,
    int topK,
    int markSetEntries,
    int retagBatch,
    int ingestNodes,
    int tenants,
    int clients,
    int keysPerTenant,
    Duration pace,
    boolean faulty,
    double logFaultRate,
    double stallRate,
    boolean directContainers,
    double stagingRate) {
  static SeedParameters draw(RandomGenerator random) {
    int shards = random.nextInt(1, 4);
    boolean faulty = random.nextInt(5) > 0;
    return new SeedParameters(
        shards,
        random.nextInt(1, 3),
        shards * oneOf(random, 0, 4, 512),
        shards * oneOf(random, 8, 16, 1024, 1024),
        oneOf(random, 4, 16, 1024),
        random.nextInt(1, 3),
        random.nextInt(2, 4),
        random.nextInt(2, 5),
        random.nextInt(1, 4),
        Duration.ofMillis(oneOf(random, 50, 300, 1500)),
        faulty,
        faulty ? oneOf(random, 0, 1, 3, 10) / 1000.0 : 0,
        faulty ? oneOf(random, 0, 3, 15) / 100.0 : 0,
        random.nextInt(2) == 0,
        oneOf(random, 0, 0, 5, 10) / 10.0);
  }

  Topics topics() {
    return new Topics(shards, catalogPartitions);
  }

  private static int oneOf(RandomGenerator random, int... choices) {
    return choices[random.nextInt(choices.length)];
  }
}

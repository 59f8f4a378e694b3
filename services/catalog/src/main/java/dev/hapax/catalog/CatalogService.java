package dev.hapax.catalog;

import dev.hapax.messaging.Kafka;
import dev.hapax.messaging.Topics;
import dev.hapax.messaging.streams.PartitionedService;

/** A catalog node. All of a tenant lies in one partition, which decides its writes in order. */
public final class CatalogService {
  private CatalogService() {}

  public static PartitionedService start(Kafka kafka, Topics topics, PartitionedService.Node node) {
    return new PartitionedService(
        kafka,
        topics.catalog(),
        node,
        (_, state) -> new CatalogMachine(state),
        (_, state, query) -> CatalogQueries.answer(state, query));
  }
}

package dev.hapax.catalog;

import dev.hapax.host.KafkaFlags;
import dev.hapax.host.Program;
import dev.hapax.host.StateFlags;
import dev.hapax.messaging.Kafka;
import dev.hapax.messaging.streams.PartitionedService;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The catalog as a program of its own. */
@Command(name = "hapax catalog", description = "Runs a node of a cluster's catalog.")
public final class CatalogProgram extends Program {
  @Option(names = "--port", paramLabel = "N", description = "For the other services.")
  private int port = 7103;

  @Mixin private StateFlags state = new StateFlags();
  @Mixin private KafkaFlags kafkaFlags = new KafkaFlags();

  private CatalogProgram() {
    super("catalog", 9103);
  }

  public static void main(String[] arguments) {
    run(CatalogProgram::new, arguments);
  }

  @Override
  protected void start() throws IOException {
    Kafka kafka = kafkaFlags.clients(-1);
    PartitionedService.Node node = state.node(node());
    PartitionedService catalog =
        components.add(CatalogService.start(kafka, kafkaFlags.awaitTopics(kafka), node));
    catalog.reportTo(metrics);
    serve(port, catalog::query);
    readyWhen(catalog::isReady);
  }
}

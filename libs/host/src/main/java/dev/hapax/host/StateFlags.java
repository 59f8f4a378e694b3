package dev.hapax.host;

import dev.hapax.blobstore.DurableFiles;
import dev.hapax.messaging.streams.PartitionedService;
import dev.hapax.protocol.Refusal;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** The flags for where a dedup or catalog node keeps its state, and how many standbys it has. */
public final class StateFlags {
  @Option(
      names = "--state",
      required = true,
      paramLabel = "DIR",
      description = "For RocksDB. If it is lost, it is rebuilt from Kafka.")
  private Path folder = Path.of("");

  @Option(
      names = "--standbys",
      paramLabel = "N",
      description = "How many other nodes keep each partition's state, ready to take over.")
  private int standbys = 1;

  public PartitionedService.Node node(String name) throws IOException {
    Refusal.require(standbys >= 0, "--standbys cannot be negative");
    DurableFiles.createFolder(folder);
    NativeRocksDb.load();
    return new PartitionedService.Node(name, folder, standbys, /* isAlone= */ false);
  }
}

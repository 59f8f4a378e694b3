package dev.hapax.lab.scheme;

import static dev.hapax.lab.Workloads.join;
import static dev.hapax.lab.Workloads.range;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.chunking.FastCdc;
import dev.hapax.enclave.rig.KeyedEnclaves;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.lab.Workloads;
import dev.hapax.lab.leak.HostView;
import dev.hapax.lab.workload.Workload;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.PrivacySettings;
import dev.hapax.protocol.recipe.ObjectName;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The lab's model of a zone against the enclaves themselves. */
class RealEnclaveTest {
  private static final int WINDOW = Limits.WINDOW_BYTES / FastCdc.MAX_BYTES;
  private static final int[] A = range(0, 40);
  private static final int[] B = range(40, 80);

  /** B displaces A in a top-k of 40, and then A displaces B. The last has two windows. */
  private static final Workload WORKLOAD =
      Workloads.of(join(A, A), B, B, B, A, A, A, A, join(B, range(80, 80 + WINDOW), B, A));

  @ParameterizedTest
  @CsvSource({"4, 0", "4, 8000", "1, 40"})
  void theHostCountsTheSameLookUpsUnderExact(int shards, int topK) {
    var server = new ServerSettings(WINDOW, shards, topK);
    var enclaves = new KeyedEnclaves();
    ObjectName name = inZoneThatCutsWholeBlocks(enclaves);
    var host = new MemoryHost(enclaves, shards, server.topKPerShard());
    WORKLOAD.versions().forEach(version -> host.put(name, blocks(version.chunks())));
    // Each chunk is looked up once more when it is written.
    List<Integer> real =
        tags(host).collect(groupingBy(tag -> tag, counting())).values().stream()
            .map(count -> count.intValue() - 1)
            .sorted()
            .toList();

    var zone = new Zone(WORKLOAD.chunks(), server, PrivacySettings.exact(), 1);
    int[] modelled = HostView.watch(zone, WORKLOAD.versions()).counts();
    assertThat(IntStream.of(modelled).sorted()).isEqualTo(real);
  }

  /** A zone's chunker has a random key, and about one in 400 finds a cut among zeros. */
  private static ObjectName inZoneThatCutsWholeBlocks(KeyedEnclaves enclaves) {
    for (int attempt = 0; attempt < 5; attempt++) {
      var probe = new MemoryHost(enclaves, 1, 0);
      // The model leaves out the private tags, which such a zone does not have.
      ObjectName name =
          probe.newName(
              enclaves.newZone(
                  PrivacySettings.exact().toBuilder().setTrustedTenants(true).build()));
      probe.put(name, blocks(new int[] {-1, -1, -1}));
      long chunks = tags(probe).distinct().count();
      probe.shards.getFirst().close();
      if (chunks == 1) {
        return name;
      }
    }
    throw new AssertionError("no zone cuts the blocks whole");
  }

  private static Stream<ByteString> tags(MemoryHost host) {
    return host.shards.stream()
        .flatMap(shard -> shard.lookups.stream())
        .flatMap(lookup -> lookup.getTagsList().stream());
  }

  /** A number and then one byte repeated. The chunker does not look at the start of a chunk. */
  private static ByteString blocks(int[] numbers) {
    ByteBuffer data = ByteBuffer.allocate(numbers.length * FastCdc.MAX_BYTES);
    Arrays.fill(data.array(), (byte) 1);
    for (int block = 0; block < numbers.length; block++) {
      data.putInt(block * FastCdc.MAX_BYTES, numbers[block]);
    }
    return Bytes.wrap(data.array());
  }
}

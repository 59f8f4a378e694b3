package dev.hapax.enclave;

import static dev.hapax.enclave.rig.Samples.exact;
import static dev.hapax.enclave.rig.Samples.randomBytes;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.rig.HostRead;
import dev.hapax.enclave.rig.HostUpload;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.shard.Receipt;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RoundTripTest {
  private final MemoryHost host = new MemoryHost(3, 64);
  private final ObjectName name = host.newName(host.enclaves.newZone(exact()));

  @ParameterizedTest(name = "size and seed {0}")
  @ValueSource(
      ints = {
        0,
        1,
        4095,
        4096,
        4097,
        16_383,
        16_384,
        16_385,
        65_537,
        262_143,
        262_144,
        262_145,
        1 << 20,
        (1 << 20) + 1,
        (32 << 20) - 1,
        32 << 20,
        (33 << 20) + 1
      })
  void everySizeBoundaryReadsBack(int size) {
    ByteString data = randomBytes(size, size);
    assertReadsBack(host.put(name, data), data);
    assertThat(host.segments.isEmpty()).isEqualTo(size <= Limits.TINY_BYTES);
  }

  @ParameterizedTest(name = "{0} leaves")
  @CsvSource({"2, 1", "100, 2", "255, 2", "256, 2", "257, 2", "513, 2"})
  void earlyFlushesBuildATree(int leaves, int pagesBelowRoot) {
    int first = Limits.SMALL_BYTES + 1;
    int block = 70_000;
    ByteString data = randomBytes(leaves, first + (leaves - 1) * block);
    HostUpload upload = host.begin(name);
    int at = 0;
    for (int end = first; end < data.size(); at = end, end += block) {
      upload.complete(upload.flush(data.substring(at, end)));
    }
    Window last = upload.feedLast(data.substring(at));
    assertThat(last.getNumber()).isEqualTo(leaves - 1);
    upload.complete(last);
    Recipe recipe = upload.finish();

    assertReadsBack(recipe, data);
    assertThat(recipe.getRoot().getSerializedSize()).isLessThanOrEqualTo(4096);
    HostRead read = host.open(name, recipe);
    read.range(0, 1);
    assertThat(read.pagesFetched()).isEqualTo(pagesBelowRoot);
  }

  @Test
  void windowsInFlightShareChunksAndMayBeStoredInAnyOrder() {
    ByteString block = randomBytes(1, 400_000);
    HostUpload upload = host.begin(name);
    List<Window> windows =
        List.of(upload.flush(block), upload.flush(block), upload.feedLast(block));
    List<List<Receipt>> receipts =
        windows.reversed().stream().map(upload::store).toList().reversed();
    for (int i = 0; i < windows.size(); i++) {
      upload.seal(windows.get(i), receipts.get(i));
    }
    assertReadsBack(upload.finish(), block.concat(block).concat(block));
    assertThat(host.segmentBytes()).isLessThan(2L * block.size());
  }

  @Test
  void theEndMayComeWithNothingLeftToCut() {
    ByteString zeros = Bytes.wrap(new byte[1 << 20]);
    HostUpload upload = host.begin(name);
    upload.complete(upload.flush(zeros));
    assertReadsBack(upload.send(ByteString.EMPTY), zeros);
    assertThat(host.segments).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 256})
  void anyNumberOfShardsWillDo(int shards) {
    var other = new MemoryHost(shards, 0);
    ObjectName its = other.newName(other.enclaves.newZone(exact()));
    ByteString data = randomBytes(shards, 3 << 20);
    assertThat(other.get(its, other.put(its, data))).isEqualTo(data);
  }

  @Test
  void metadataComesBackAndIsNotVisibleInTheRecipe() {
    Metadata metadata =
        Metadata.newBuilder().setContentType("text/planted").putUser("a", "planted").build();
    Recipe recipe = new HostUpload(host, name, metadata).send(ByteString.copyFromUtf8("planted"));
    assertThat(host.open(name, recipe).metadata()).isEqualTo(metadata);
    assertThat(new String(recipe.toByteArray(), ISO_8859_1)).doesNotContain("planted");
  }

  private void assertReadsBack(Recipe recipe, ByteString data) {
    assertThat(host.get(name, recipe)).isEqualTo(data);
    var random = new Random(data.size());
    try (HostRead read = host.open(name, recipe)) {
      for (int i = 0; i < 20 && !data.isEmpty(); i++) {
        int start = random.nextInt(data.size());
        int length = 1 + random.nextInt(Math.min(data.size() - start, 100_000));
        assertThat(read.range(start, length))
            .as("seed %d: %d bytes at %d", data.size(), length, start)
            .isEqualTo(data.substring(start, start + length));
      }
    }
  }
}

package dev.hapax.enclave;

import static dev.hapax.enclave.rig.Samples.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.rig.HostUpload;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.MemoryShard;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.PrivacySettings;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.shard.Answer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Dummy look-ups, and always writing. */
class ZoneSettingsTest {
  private static final ByteString DATA = randomBytes(1, 600_000);

  @Test
  void dummiesAreStoredTagsInSortedOrderAndSomeOutdoTheRealFrequencies() {
    var host = new MemoryHost(1, 0);
    MemoryShard shard = host.shards.getFirst();
    ObjectName name =
        host.newName(
            host.enclaves.newZone(
                PrivacySettings.exact().toBuilder().setDummyPercent(100).build()));
    host.put(name, randomBytes(2, 4 << 20));
    int before = shard.index.size();
    host.put(name, DATA);
    int chunks = shard.index.size() - before;
    shard.lookups.clear();

    long stored = host.segmentBytes();
    Recipe again = host.put(name, DATA);
    assertThat(host.segmentBytes()).isEqualTo(stored);
    assertThat(host.get(name, again)).isEqualTo(DATA);
    assertThat(shard.lookups.getLast().getTagsList())
        .as("a shared and a private tag for each chunk, and for each dummy")
        .hasSize(4 * chunks)
        .isSortedAccordingTo(Bytes::compare)
        .filteredOn(shard.index::containsKey)
        .hasSize(2 * chunks);

    for (int seed = 3; seed < 33; seed++) {
      host.put(name, randomBytes(seed, 200_000));
    }
    Map<ByteString, Long> seen =
        shard.lookups.stream()
            .flatMap(it -> it.getTagsList().stream())
            .collect(Collectors.groupingBy(it -> it, Collectors.counting()));
    assertThat(Collections.max(seen.values())).as("where no chunk came twice").isGreaterThan(8);
    seen.keySet().removeAll(shard.index.keySet());
    assertThat(Collections.max(seen.values())).as("of the private tags").isGreaterThan(8);
  }

  @ParameterizedTest(name = "top-k {0}")
  @ValueSource(ints = {0, 1000})
  void alwaysWritingSendsAndIndexesKnownDataLikeNew(int topK) {
    var host = new MemoryHost(1, topK);
    MemoryShard shard = host.shards.getFirst();
    ByteString zone =
        host.enclaves.newZone(PrivacySettings.exact().toBuilder().setAlwaysWrite(true).build());
    List<Integer> writes = new ArrayList<>();
    List<Integer> bytes = new ArrayList<>();
    for (int upload = 0; upload < 2; upload++) {
      try (HostUpload started = host.begin(host.newName(zone))) {
        Window window = started.feedLast(DATA);
        assertThat(window.getParts(0).hasOffer()).isFalse();
        List<Segment> segments = started.pack(window, 0, Answer.getDefaultInstance());
        LookupResult result = shard.finish(shard.begin(zone, MemoryShard.written(segments)));
        writes.add(result.getEntriesCount() + result.getDummyWrites());
        bytes.add(segments.stream().mapToInt(Segment::getSerializedSize).sum());
      }
    }

    assertThat(bytes.getLast()).isEqualTo(bytes.getFirst()).isGreaterThan(DATA.size());
    assertThat(writes).containsOnly(shard.index.size());
    assertThat(shard.entriesWritten).as("the second copy is surplus").isEqualTo(shard.index.size());
  }
}

package dev.hapax.enclave.hostile;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Aead;
import dev.hapax.crypto.Key;
import dev.hapax.enclave.rig.HostCollection;
import dev.hapax.enclave.rig.HostUpload;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.enclave.rig.SealedClient;
import dev.hapax.enclave.rig.Tars;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.shard.Answer;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A host that chooses chunks, to learn from their compressed size whether they share text. */
class CompressionOracleTest {
  /**
   * Together its chunks shrink to 12 KB, or 16 KiB if few are padded further, and apart hardly at
   * all.
   */
  private static final ByteString ALIKE = alike();

  private final MemoryHost host = new MemoryHost(1, 0);
  private final ByteString zone = host.enclaves.newZone(Samples.exact());

  @Test
  void whatIsLeftOfASealedSegmentDoesNotShowHowWellItCompressesTogether() {
    ObjectName name = host.newSealedName(zone);
    SealedClient client = SealedClient.admitted(host, name, Samples.randomBytes(1, Key.BYTES));
    client.put(name, ALIKE);
    ByteString id = host.segments.keySet().iterator().next();
    var collection = new HostCollection(host, zone);
    int whole = collection.rewrite(id, List.of()).getBody().size();
    assertThat(whole).isLessThan(20_000);

    Recipe kept = client.put(name, ALIKE.substring(0, 200_000));
    collection.open();
    collection.mark(name, kept);
    collection.sweepAndCompact();
    assertThat(host.segments.get(id).getBody().size()).isEqualTo(whole);
    assertThat(client.get(name, kept)).isEqualTo(ALIKE.substring(0, 200_000));
  }

  @Test
  void aReopenedWindowPacksTheSameChunksWhicheverSeemMissing() {
    ObjectName name = host.newName(zone);
    HostUpload upload = host.begin(name);
    ByteString data = Samples.randomBytes(2, 300_000);
    Window window = upload.feedLast(data);
    upload.complete(window);
    Set<Integer> sizes = new HashSet<>();
    for (ByteString tag : List.copyOf(host.shards.getFirst().index.keySet())) {
      host.shards.getFirst().index.remove(tag);
      Window again = upload.reopen(window);
      List<Segment> packed = upload.pack(again, 0, upload.offer(again.getParts(0)));
      packed.forEach(segment -> sizes.add(segment.getBody().size()));
      upload.seal(again, upload.store(0, packed));
    }
    assertThat(sizes).hasSizeBetween(1, 2).allMatch(size -> size > 80_000);
    assertThat(host.get(name, upload.finish())).isEqualTo(data);
  }

  @Test
  void aWindowPageThatIsRegroupedIsCompressedChunkByChunk() {
    ObjectName name = host.newSealedName(zone);
    SealedClient client = SealedClient.admitted(host, name, Samples.randomBytes(1, Key.BYTES));
    HostUpload upload = client.begin(name);
    Window window = upload.feedLast(client.block(ALIKE, true));
    ToIntFunction<Window> packedBytes =
        it ->
            it.getPartsList().stream()
                .flatMap(
                    part -> upload.pack(it, part.getShard(), Answer.getDefaultInstance()).stream())
                .mapToInt(segment -> segment.getBody().size())
                .sum();

    assertThat(packedBytes.applyAsInt(window)).isLessThan(20_000);
    assertThat(packedBytes.applyAsInt(upload.regroup(window, 2))).isGreaterThan(35_000);
  }

  @Test
  void theChunksThatAHostMakesSeemMissingAreCompressedOneByOne() {
    ObjectName name = host.newSealedName(zone);
    SealedClient client = SealedClient.admitted(host, name, Samples.randomBytes(1, Key.BYTES));
    ByteString text = Samples.randomBytes(4, 10_000);
    ByteString tar =
        Tars.of(
            1,
            IntStream.range(0, 48).mapToObj(i -> text.concat(Samples.randomBytes(i, 20))).toList());
    client.put(name, tar);
    assertThat(host.writtenBytes).as("whole runs are compressed together").isLessThan(40_000);

    Map<ByteString, ByteString> index = host.shards.getFirst().index;
    List.copyOf(index.keySet()).subList(0, 12).forEach(index::remove);
    Set<ByteString> before = Set.copyOf(host.segments.keySet());
    long written = host.writtenBytes;
    Recipe again = client.put(name, tar);
    // Up to three of the twelve may be the tar's headers.
    assertThat(host.writtenBytes - written).isGreaterThan(85_000);
    assertThat(client.get(name, again)).isEqualTo(tar);

    var collection = new HostCollection(host, zone);
    long rewritten =
        List.copyOf(host.segments.keySet()).stream()
            .filter(id -> !before.contains(id))
            .mapToLong(id -> collection.rewrite(id, List.of()).getBody().size())
            .sum();
    assertThat(rewritten).isEqualTo(host.writtenBytes - written);
  }

  @Test
  void theContentSizeOfAnUncompressedSegmentTellsNoMoreThanItsBody() {
    ObjectName name = host.newName(zone);
    // Across a whole step of the padding.
    for (int length = 5000; length < 5260; length += 10) {
      host.put(name, Samples.randomBytes(length, length));
    }

    assertThat(host.segments.values())
        .hasSize(26)
        .allSatisfy(
            it -> assertThat(it.getContentBytes()).isEqualTo(it.getBody().size() - Aead.OVERHEAD));
  }

  private static ByteString alike() {
    ByteString unit = Samples.randomBytes(3, 12_000);
    return ByteString.copyFrom(
        IntStream.range(0, 21)
            .mapToObj(i -> unit.concat(Samples.randomBytes(100L + i, 20)))
            .toList());
  }
}

package dev.hapax.enclave;

import static dev.hapax.enclave.rig.Samples.exact;
import static dev.hapax.enclave.rig.Samples.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Aead;
import dev.hapax.crypto.Padme;
import dev.hapax.enclave.rig.HostUpload;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.MemoryShard;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.shard.Answer;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DeduplicationTest {
  private static final ByteString DATA = randomBytes(1, 600_000);

  private final MemoryHost host = new MemoryHost(1, 0);
  private final MemoryShard shard = host.shards.getFirst();
  private final ByteString zone = host.enclaves.newZone(exact());
  private final ObjectName name = host.newName(zone);

  @Test
  void aZoneStoresAChunkOnceAndAnotherZoneAgain() {
    host.put(name, DATA);
    long once = host.segmentBytes();
    ObjectName neighbour = host.newName(zone);
    assertThat(host.get(neighbour, host.put(neighbour, DATA))).isEqualTo(DATA);
    assertThat(host.segmentBytes()).isEqualTo(once);
    host.put(host.newName(host.enclaves.newZone(exact())), DATA);
    assertThat(host.segmentBytes()).isGreaterThan(once + DATA.size());
  }

  @Test
  void racingUploadsIndexAChunkOnceAndTheLoserUsesTheWinnersCopy() {
    HostUpload loser = host.begin(name);
    Window window = loser.feedLast(DATA);
    List<Segment> surplus = loser.pack(window, 0, loser.offer(window.getParts(0)));
    host.put(name, DATA);
    int entries = shard.entriesWritten;

    loser.seal(window, loser.store(0, surplus));
    assertThat(surplus).isNotEmpty().noneMatch(it -> host.segments.containsKey(it.getId()));
    assertThat(shard.entriesWritten).isPositive().isEqualTo(entries);
    assertThat(host.get(name, loser.finish())).isEqualTo(DATA);
  }

  @Test
  void aSmallUploadIsNeverOfferedAndIsWrittenEvenIfKnown() {
    ByteString small = DATA.substring(0, Limits.SMALL_BYTES);
    host.put(name, small);
    long once = host.segmentBytes();
    HostUpload upload = host.begin(name);
    assertThat(upload.feed(small, true, false).hasWindow()).isFalse();
    Window window = upload.feedLast(ByteString.EMPTY);
    assertThat(window.getParts(0).hasOffer()).isFalse();
    upload.complete(window);
    assertThat(host.writtenBytes).isEqualTo(2 * once);
  }

  @Test
  void hotDuplicatesProduceNoTags() {
    var hot = new MemoryHost(4, 1000);
    ObjectName its = hot.newName(hot.enclaves.newZone(exact()));
    hot.put(its, DATA);
    hot.shards.forEach(it -> it.lookups.clear());
    assertThat(hot.get(its, hot.put(its, DATA))).isEqualTo(DATA);
    assertThat(hot.shards.stream().flatMap(it -> it.lookups.stream()))
        .isNotEmpty()
        .allMatch(lookup -> lookup.getTagsCount() == 0);
  }

  @Test
  void aFullTopKMakesWayForMoreFrequentChunks() {
    var hot = new MemoryHost(1, 100);
    ObjectName its = hot.newName(hot.enclaves.newZone(exact()));
    hot.put(its, randomBytes(2, 2 << 20));
    hot.put(its, DATA);
    hot.put(its, DATA);
    hot.put(its, randomBytes(3, 2 << 20));
    hot.put(its, DATA);
    assertThat(hot.shards.getFirst().lookups.getLast().getTagsList()).isEmpty();
  }

  @Test
  void theHostSeesSortedTagsAndValuesOfOneLength() {
    host.put(name, DATA.concat(DATA));
    assertThat(shard.lookups)
        .isNotEmpty()
        .allSatisfy(lookup ->
            assertThat(lookup.getTagsList())
                .isNotEmpty()
                .doesNotHaveDuplicates()
                .isSortedAccordingTo(ByteString.unsignedLexicographicalComparator()));
    assertThat(shard.index.values().stream().map(ByteString::size).distinct()).hasSize(1);
  }

  @Test
  void segmentsAndPagesArePadded() {
    host.put(name, randomBytes(4, 16 << 20));
    assertThat(host.pages).isNotEmpty();
    assertThat(
            Stream.concat(host.segments.values().stream(), host.pages.values().stream())
                .map(it -> it.getBody().size() - Aead.OVERHEAD))
        .allMatch(length -> length == Padme.padded(length) && length <= 256 * 1024);
  }

  @Test
  void answersAndErrorsLookTheSameForKnownAndUnknownChunks() {
    List<Object> whileUnknown = observeFailingUpload();
    host.put(host.newName(zone), DATA);
    assertThat(observeFailingUpload()).isEqualTo(whileUnknown);
  }

  private List<Object> observeFailingUpload() {
    HostUpload upload = host.begin(name);
    Window window = upload.feedLast(DATA);
    Answer answer = upload.offer(window.getParts(0));
    Answer forged = answer.toBuilder().setGeneration(1).build();
    return List.of(
        answer.getSerializedSize(),
        catchThrowableOfType(Refusal.class, () -> upload.pack(window, 0, forged)).getMessage(),
        catchThrowableOfType(Refusal.class, () -> upload.seal(window, List.of())).getMessage(),
        catchThrowableOfType(Refusal.class, upload::finish).getMessage());
  }
}

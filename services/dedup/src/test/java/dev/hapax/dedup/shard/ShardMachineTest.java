package dev.hapax.dedup.shard;

import static dev.hapax.enclave.rig.Refusals.assertRefused;
import static dev.hapax.enclave.rig.Samples.exact;
import static dev.hapax.enclave.rig.Samples.flip;
import static dev.hapax.enclave.rig.Samples.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.rig.HostUpload;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.ContainerIds;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.shard.Answer;
import dev.hapax.protocol.shard.Directory;
import dev.hapax.protocol.shard.Ids;
import dev.hapax.protocol.shard.Location;
import dev.hapax.protocol.shard.MarkSetCommand;
import dev.hapax.protocol.shard.Receipt;
import dev.hapax.protocol.shard.ShardCommand;
import dev.hapax.protocol.shard.ShardQuery;
import dev.hapax.protocol.shard.ShardStats;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ShardMachineTest {
  private static final ByteString DATA = randomBytes(1, 100_000);

  private final ShardPartition shard = new ShardPartition();
  private final ByteString zone = shard.host.enclaves.newZone(exact());
  private final ByteString container = ContainerIds.draw(0, 0);
  private final Directory.Batch batch = ShardPartition.batch(zone, shard.segmentsOf(zone, DATA));

  @Test
  void aContainerRegisteredTwiceCountsAndIsAnsweredOnce() {
    shard.register(container, batch);
    ShardStats once = shard.stats();
    assertThat(shard.register(container, batch)).isEmpty();
    assertThat(shard.stats()).isEqualTo(once);
    assertThat(once.getStoredBytes()).isEqualTo(1000);
    assertThat(shard.indexEntries()).isPositive();
  }

  @Test
  void aSegmentWrittenTwiceKeepsItsFirstLocation() {
    shard.register(container, batch);
    ShardStats once = shard.stats();
    assertThat(shard.register(ContainerIds.draw(0, 0), batch)).isEmpty();
    assertThat(locate(batch.getEntries(0).getSegmentId()))
        .isEqualTo(
            Location.newBuilder()
                .setContainerId(container)
                .setOffset(2)
                .setLength(batch.getEntries(0).getLength())
                .build());
    assertThat(shard.stats())
        .isEqualTo(
            once.toBuilder()
                .setContainers(2)
                .setSurplusContainers(1)
                .setStoredBytes(2000)
                .setUncompressedBytes(2000)
                .build());
    assertRefused(Reason.NOT_FOUND, () -> locate(Bytes.randomId()));
  }

  @Test
  void aContainerOfSurplusIsCondemnedWithoutACycleAndARepeatDoesNotBringItBack() {
    shard.register(container, batch);
    ShardStats once = shard.stats();
    ByteString surplus = ContainerIds.draw(0, 0);
    Directory.Batch copy = ShardPartition.batch(zone, shard.segmentsOf(zone, DATA));
    assertThat(receipts(shard.register(surplus, copy), copy)).hasSize(1);
    assertThat(shard.stats().getSurplusContainers()).isOne();

    // The last may be on its way.
    Ids asked =
        Ids.newBuilder().addAllIds(List.of(container, surplus, ContainerIds.draw(0, 0))).build();
    assertThat(
            shard
                .run(ShardCommand.newBuilder().setCondemn(asked))
                .getCondemned()
                .getContainerIdsList())
        .containsExactly(surplus);
    assertThat(shard.register(surplus, copy)).isEmpty();
    assertThat(shard.stats())
        .isEqualTo(once.toBuilder().setIndexEntries(2 * once.getIndexEntries()).build());
  }

  @Test
  void aReplayKeepsWhatLooksLikeSurplus() {
    shard.register(container, batch);
    ByteString second = ContainerIds.draw(0, 0);
    Directory.Batch copy = ShardPartition.batch(zone, shard.segmentsOf(zone, DATA));

    shard.replay(second, copy);

    assertThat(locate(copy.getEntries(0).getSegmentId()).getContainerId()).isEqualTo(second);
    assertThat(shard.stats().getSurplusContainers()).isZero();
  }

  @Test
  void whatACycleDropsFromAContainerThatItCannotCompactGoesAsSurplus() {
    shard.register(ContainerIds.draw(0, 1), batch);
    MarkSetCommand.Builder markSet = MarkSetCommand.newBuilder().setGeneration(1);
    shard.run(ShardCommand.newBuilder().setMarkSet(markSet.setOpen(0)));
    assertThat(shard.stats().getSurplusContainers()).isZero();

    markSet.getSweepBuilder();
    for (int stage = 0; stage < 3; stage++) {
      shard.run(ShardCommand.newBuilder().setMarkSet(markSet));
    }

    assertThat(shard.stats().getSegments()).isZero();
    assertThat(shard.stats().getSurplusContainers()).isOne();
  }

  @Test
  void aLittleSurplusDoesNotHaveALargeContainerRewritten() {
    ByteString small = randomBytes(3, 5000);
    shard.store(zone, small);
    Directory.Batch copy = ShardPartition.batch(zone, shard.segmentsOf(zone, small));
    shard.register(
        container,
        copy,
        ShardPartition.batch(zone, shard.segmentsOf(zone, randomBytes(4, 200_000))));
    assertRefused(Reason.NOT_FOUND, () -> locate(copy.getEntries(0).getSegmentId()));
    assertThat(shard.stats().getSurplusContainers()).isZero();
  }

  @Test
  void aBadBatchDoesNotFailItsNeighbours() {
    Segment segment = shard.segmentsOf(zone, DATA).getFirst();
    Directory.Batch damaged =
        ShardPartition.batch(
            zone,
            List.of(segment.toBuilder().setManifest(flip(segment.getManifest(), 40)).build()));
    Directory.Batch homeless = ShardPartition.batch(Bytes.random(3), shard.segmentsOf(zone, DATA));
    Map<ByteString, byte[]> replies = shard.register(container, damaged, homeless, batch);
    assertRefused(Reason.DAMAGED, () -> receipts(replies, damaged));
    assertRefused(Reason.UNAVAILABLE, () -> receipts(replies, homeless));
    assertThat(receipts(replies, batch)).hasSize(1);
  }

  @Test
  void aPageGetsALocationButNoReceipt() {
    Segment page = shard.host.put(shard.host.newName(zone), DATA).getRoot();
    Directory.Batch pages = ShardPartition.batch(zone, List.of(page));
    assertThat(receipts(shard.register(container, pages), pages)).isEmpty();
    assertThat(locate(page.getId()).getContainerId()).isEqualTo(container);
  }

  @Test
  void storedChunksAreKnownAfterARestart() {
    ObjectName name = shard.host.newName(zone);
    assertThat(offerAndStore(name)).isNotEmpty();
    shard.restart();
    assertThat(offerAndStore(name)).isEmpty();
  }

  @Test
  void aReplacedIndexValueIsNotCountedAgain() {
    ObjectName name = shard.host.newName(zone);
    offerAndStore(name);
    long entries = shard.indexEntries();
    shard.state.entries.replaceAll((key, value) -> key.byteAt(0) == 'i' ? Bytes.of(0) : value);
    offerAndStore(name);
    assertThat(shard.indexEntries()).isEqualTo(entries);
    assertThat(shard.state.entries).doesNotContainValue(Bytes.of(0));
  }

  private List<Segment> offerAndStore(ObjectName name) {
    HostUpload upload = shard.host.begin(name);
    Window window = upload.feedLast(randomBytes(2, 600_000));
    Answer answer =
        shard.run(ShardCommand.newBuilder().setOffer(window.getParts(0).getOffer())).getAnswer();
    List<Segment> missing = upload.pack(window, 0, answer);
    Directory.Batch written = ShardPartition.batch(zone, missing);
    upload.seal(window, receipts(shard.register(Bytes.randomId(), written), written));
    return missing;
  }

  private Location locate(ByteString segmentId) {
    return shard
        .ask(
            ShardQuery.newBuilder()
                .setLocate(ShardQuery.Locate.newBuilder().addSegmentIds(segmentId)))
        .getLocations(0);
  }

  private static List<Receipt> receipts(Map<ByteString, byte[]> replies, Directory.Batch of) {
    return ShardPartition.decode(replies.get(of.getRequestId())).getStored().getReceiptsList();
  }
}

package dev.hapax.enclave;

import static dev.hapax.enclave.rig.Refusals.assertRefused;
import static dev.hapax.enclave.rig.VolumeClient.after;
import static dev.hapax.enclave.rig.VolumeClient.data;
import static dev.hapax.enclave.rig.VolumeClient.zeros;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.enclave.rig.HostCollection;
import dev.hapax.enclave.rig.HostUpload;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.enclave.rig.Tap;
import dev.hapax.enclave.rig.VolumeClient;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.VolumeLimits;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.NamedRecipe;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.volume.Run;
import dev.hapax.protocol.volume.VolumeEdit;
import dev.hapax.protocol.volume.VolumeHead;
import dev.hapax.protocol.volume.VolumeQuery;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VolumeTest {
  private static final int BLOCK = VolumeLimits.BLOCK_BYTES;
  private static final ByteString KEY = Samples.randomBytes(0, Key.BYTES);
  private static final ByteString ZEROS = Bytes.wrap(new byte[BLOCK]);
  private static final ByteString DATA = Samples.randomBytes(1, BLOCK);

  private final MemoryHost host = new MemoryHost(1, 0);
  private final ByteString zone = host.enclaves.newZone(Samples.exact());
  private final ObjectName tenant = host.newName(zone);
  private final VolumeClient client = newSession();

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void everyRevisionMatchesAModelEvenAfterACollection(int seed) {
    var random = new Random(seed);
    // Around the places where pages of each level meet.
    List<Long> centres = List.of(300L, 1L << 12, 1L << 18, 1L << 24, 1L << 30, (1L << 34) - 300);
    var model = new TreeMap<Long, ByteString>();
    Map<NamedRecipe, Map<Long, ByteString>> kept = new HashMap<>();
    NamedRecipe volume = client.create("v", Limits.MAX_OBJECT_BYTES);
    for (int step = 0; step < 40; step++) {
      List<Run> runs = new ArrayList<>();
      List<ByteString> blocks = new ArrayList<>();
      long from = 0;
      for (long centre : centres) {
        long first = Math.max(from, centre - random.nextInt(150));
        boolean isZeros = random.nextInt(3) == 0;
        long count =
            isZeros && centre < 1L << 30 && random.nextInt(4) == 0
                ? 64 * centre
                : 1 + random.nextInt(1 << random.nextInt(8));
        runs.add(isZeros ? zeros(first, count) : data(first, count));
        model.subMap(first, first + count).clear();
        for (long block = first; !isZeros && block < first + count; block++) {
          blocks.add(Samples.randomBytes(random.nextInt(500), BLOCK));
          model.put(block, blocks.getLast());
        }
        from = first + count;
      }
      volume = client.write(volume, Bytes.join(blocks), runs.toArray(Run[]::new));
      VolumeQuery.Builder head = VolumeQuery.newBuilder().setName("v");
      if (client.query(volume, head).getInlineBlocksCount() + 2 <= VolumeLimits.MAX_INLINE_BLOCKS) {
        long first = centres.get(random.nextInt(centres.size())) - random.nextInt(150);
        ByteString two = Samples.randomBytes(500 + step, 2 * BLOCK);
        volume = client.writeInline(volume, two, zeros(first - 2, 1), data(first, 2));
        model.remove(first - 2);
        model.put(first, two.substring(0, BLOCK));
        model.put(first + 1, two.substring(BLOCK));
      }
      assertThat(volume.getRecipe().getSize()).isEqualTo((long) BLOCK * model.size());
      if (step % 13 == 0) {
        kept.put(volume, new TreeMap<>(model));
      }
    }
    var collection = new HostCollection(host, zone);
    collection.open();
    kept.keySet().forEach(it -> collection.mark(it.getName(), it.getRecipe()));
    int pages = host.pages.size();
    collection.sweepAndCompact();
    assertThat(host.pages).hasSizeLessThan(pages / 4);

    // An enclave with no page in its cache.
    var fresh = new MemoryHost(host.enclaves.twin(Tap.NONE), 1, 0);
    fresh.segments.putAll(host.segments);
    fresh.pages.putAll(host.pages);
    var reader = new VolumeClient(fresh, tenant, KEY);
    kept.forEach((revision, blocks) -> {
      for (long centre : centres) {
        assertThat(reader.read(revision, data(centre - 200, 400)))
            .isEqualTo(
                Bytes.join(
                    LongStream.range(centre - 200, centre + 200)
                        .mapToObj(it -> blocks.getOrDefault(it, ZEROS))
                        .toList()));
      }
      assertThat(writtenBlocks(reader, revision)).isEqualTo(blocks.keySet());
    });
  }

  @Test
  void anEmptyOrTrimmedVolumeIsOneSmallRecordAndACloneCopiesNothing() {
    NamedRecipe empty = client.create("v", 16L << 40);
    assertThat(empty.getSerializedSize()).isLessThan(2048);
    assertThat(host.pages).isEmpty();
    NamedRecipe written = client.write(empty, DATA, data(5, 1));
    int pages = host.pages.size();
    NamedRecipe clone =
        client.edit(
            "c",
            Optional.of(written),
            VolumeEdit.newBuilder()
                .setSource("v")
                .setHead(VolumeHead.newBuilder().setId(Bytes.randomId())),
            ByteString.EMPTY);
    assertThat(client.write(written, ByteString.EMPTY, zeros(0, 1L << 32)).getRecipe().getSize())
        .isZero();
    assertThat(host.pages).hasSize(pages);
    assertThat(client.read(clone, data(5, 1))).isEqualTo(DATA);
  }

  @Test
  void inlineBlocksTakeNoSegmentAndTheirRootsSizeHidesTheirContent() {
    NamedRecipe empty = client.create("v", 100 * BLOCK);
    ByteString regular = ByteString.copyFromUtf8("a".repeat(BLOCK));

    NamedRecipe volume = client.writeInline(empty, DATA, data(5, 1));

    assertThat(client.read(volume, data(1, 1), data(4, 2)))
        .isEqualTo(ZEROS.concat(ZEROS).concat(DATA));
    assertThat(host.pages).isEmpty();
    assertThat(host.segments).isEmpty();
    ByteString root = volume.getRecipe().getRoot().getBody();
    assertThat(Format.PAGE.isKindOf(root)).as("what version 0.1.0 would open").isFalse();
    assertThat(client.writeInline(empty, regular, data(5, 1)).getRecipe().getRoot().getBody())
        .hasSize(root.size());
  }

  @Test
  void tooManyInlineBlocksAndThoseThatFitNoRunAreRefused() {
    int most = VolumeLimits.MAX_INLINE_BLOCKS;
    NamedRecipe full =
        client.writeInline(
            client.create("v", 100 * BLOCK), Samples.randomBytes(2, most * BLOCK), data(0, most));

    assertThat(client.writeInline(full, DATA, data(3, 1)).getRecipe().getSize())
        .isEqualTo((long) most * BLOCK);
    assertRefused(Reason.INVALID, () -> newSession().writeInline(full, DATA, data(most, 1)));
    assertRefused(Reason.INVALID, () -> newSession().writeInline(full, DATA, data(0, 2)));
    assertRefused(Reason.INVALID, () -> newSession().writeInline(full, DATA, zeros(0, 1)));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void whatAShrinkCutsOffDoesNotComeBack(boolean isInline) {
    NamedRecipe empty = client.create("v", 100 * BLOCK);
    NamedRecipe volume =
        isInline
            ? client.writeInline(empty, DATA.concat(DATA), data(9, 2))
            : client.write(empty, DATA.concat(DATA), data(9, 2));
    for (int blocks : List.of(10, 100)) {
      VolumeEdit.Builder resize = after(volume);
      resize.getHeadBuilder().setCapacity((long) blocks * BLOCK);
      volume = client.edit("v", Optional.of(volume), resize, ByteString.EMPTY);
    }
    assertThat(client.read(volume, data(9, 2))).isEqualTo(DATA.concat(ZEROS));
  }

  @Test
  void theHostCannotSwapOrRollBackAVolumeUnderItsClient() {
    NamedRecipe old = client.create("v", 100 * BLOCK);
    NamedRecipe current = client.write(old, DATA, data(0, 1));
    NamedRecipe other = client.create("other", 100 * BLOCK);
    NamedRecipe namesake = client.write(client.create("v", 100 * BLOCK), DATA, data(1, 1));
    VolumeQuery.Builder query = VolumeQuery.newBuilder().setName("v").setMinRevision(1);

    NamedRecipe neverCommitted = client.write(old, DATA, data(2, 1));
    assertRefused(
        Reason.OUTDATED,
        () ->
            newSession().edit("v", Optional.of(neverCommitted), after(current), ByteString.EMPTY));
    assertRefused(Reason.FORBIDDEN, () -> newSession().query(old, query));
    assertRefused(Reason.FORBIDDEN, () -> newSession().query(other, query));
    assertRefused(
        Reason.DAMAGED,
        () -> newSession().query(other.toBuilder().setName(current.getName()).build(), query));
    assertRefused(
        Reason.OUTDATED,
        () -> newSession().edit("v", Optional.of(old), after(current), ByteString.EMPTY));
    assertRefused(
        Reason.OUTDATED,
        () -> newSession().edit("v", Optional.of(namesake), after(current), ByteString.EMPTY));
    assertRefused(
        Reason.OUTDATED,
        () -> newSession().edit("v", Optional.of(current), after(old), ByteString.EMPTY));
    assertRefused(
        Reason.FORBIDDEN,
        () -> newSession().edit("v", Optional.empty(), after(current), ByteString.EMPTY));
    assertRefused(
        Reason.FORBIDDEN,
        () -> newSession().edit("v", Optional.of(other), after(other), ByteString.EMPTY));
  }

  @Test
  void noOtherKeyModeOrCallOpensIt() {
    NamedRecipe volume = client.write(client.create("v", 100 * BLOCK), DATA, data(0, 1));
    assertRefused(
        Reason.DAMAGED,
        () -> new VolumeClient(host, tenant, Bytes.random(Key.BYTES)).read(volume, data(0, 1)));
    assertRefused(Reason.INVALID, () -> host.open(volume.getName(), volume.getRecipe()));
    assertRefused(
        Reason.DAMAGED,
        () ->
            host.open(
                volume.getName().toBuilder().setMode(Mode.GATEWAY).build(), volume.getRecipe()));
    try (HostUpload upload = client.session.begin(volume.getName())) {
      upload.feedLast(client.session.block(ByteString.EMPTY, true));
      assertRefused(Reason.INVALID, upload::finish);
    }
  }

  @Test
  void aSnapshotAndWhatLiesPastTheEndAreRefused() {
    NamedRecipe volume = client.create("v", 100 * BLOCK);
    NamedRecipe snapshot =
        client.edit(
            "s",
            Optional.of(volume),
            VolumeEdit.newBuilder()
                .setSource("v")
                .setHead(VolumeHead.newBuilder().setId(Bytes.randomId()).setReadOnly(true)),
            ByteString.EMPTY);
    assertRefused(Reason.FORBIDDEN, () -> newSession().write(snapshot, DATA, data(0, 1)));
    assertRefused(Reason.INVALID, () -> newSession().write(volume, DATA, data(100, 1)));
    assertRefused(Reason.INVALID, () -> newSession().write(volume, DATA, data(0, 2)));
    assertRefused(Reason.INVALID, () -> newSession().write(volume, DATA, zeros(0, 5), data(3, 1)));
    assertRefused(Reason.INVALID, () -> newSession().read(volume, data(99, 2)));
  }

  private VolumeClient newSession() {
    return new VolumeClient(host, tenant, KEY);
  }

  private static Set<Long> writtenBlocks(VolumeClient reader, NamedRecipe volume) {
    Set<Long> written = new TreeSet<>();
    long end = Limits.MAX_OBJECT_BYTES / BLOCK;
    for (long at = 0; at < end; ) {
      for (Run run :
          reader
              .query(
                  volume,
                  VolumeQuery.newBuilder().setName("v").setMap(true).addRuns(data(at, end - at)))
              .getMapList()) {
        assertThat(run.getFirst()).isEqualTo(at);
        at += run.getCount();
        LongStream.range(run.getZeros() ? at : run.getFirst(), at).forEach(written::add);
      }
    }
    return written;
  }
}

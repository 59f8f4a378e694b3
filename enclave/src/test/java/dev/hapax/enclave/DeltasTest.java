package dev.hapax.enclave;

import static dev.hapax.enclave.rig.Samples.edited;
import static dev.hapax.enclave.rig.Samples.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.rig.HostCollection;
import dev.hapax.enclave.rig.HostRead;
import dev.hapax.enclave.rig.HostUpload;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.enclave.rig.SealedClient;
import dev.hapax.enclave.rig.Tars;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.recipe.NamedRecipe;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.sealed.ClientMessage.Hint;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A new version is stored as copies from its parent, and the bytes that changed. */
class DeltasTest {
  private static final int MIB = 1 << 20;

  private final MemoryHost host = new MemoryHost(1, 0);
  private final ByteString zone = host.enclaves.newZone(Samples.exact());
  private final ObjectName name = host.newName(zone);

  /** With 2,000 edits no chunk stays the same, so there is no anchor. */
  @ParameterizedTest
  @ValueSource(ints = {20, 2000})
  void anEditedVersionAddsLittleAndEveryRangeReadsBack(int edits) {
    ByteString first = randomBytes(1, 4 * MIB);
    ByteString second = edited(first, 2, edits);
    Recipe parent = host.put(name, first);
    long before = host.segmentBytes();

    HostUpload upload = host.beginOver(name, parent);
    Recipe recipe = upload.send(second);

    assertThat(host.segmentBytes() - before).isLessThan(100_000 + 60L * edits);
    assertThat(upload.copiedBytes()).isGreaterThan(200_000);
    assertThat(host.get(name, recipe)).isEqualTo(second);
    var random = new Random(3);
    try (HostRead read = host.open(name, recipe)) {
      for (int i = 0; i < 100; i++) {
        int start = random.nextInt(second.size());
        int length = random.nextInt(1, Math.min(second.size() - start, 70_000) + 1);
        assertThat(read.range(start, length)).isEqualTo(second.substring(start, start + length));
      }
    }
  }

  @Test
  void aSmallVersionWithoutAnyAnchorIsComparedToItsEnd() {
    ByteString first = randomBytes(1, 600_000);
    Recipe parent = host.put(name, first);
    long before = host.segmentBytes();

    host.beginOver(name, parent).send(edited(first, 2, 300));

    assertThat(host.segmentBytes() - before).isLessThan(30_000);
  }

  @Test
  void aTarWhoseMembersAllChangedAddsLittle() {
    List<ByteString> files =
        IntStream.range(0, 200).mapToObj(i -> randomBytes(i, 9000 + i)).toList();
    ByteString second = Tars.of(2, files.stream().map(it -> edited(it, it.size(), 2)).toList());
    Recipe parent = host.put(name, Tars.of(1, files));
    long before = host.segmentBytes();

    Recipe recipe = host.beginOver(name, parent).send(second);

    assertThat(host.segmentBytes() - before).isLessThan(before / 10);
    assertThat(host.get(name, recipe)).isEqualTo(second);
  }

  @Test
  void aShortPieceThatRecursFarAwayDoesNotMisleadTheSearch() {
    List<ByteString> files =
        IntStream.range(0, 200)
            .mapToObj(i -> randomBytes(i, 9000))
            .collect(Collectors.toCollection(ArrayList::new));
    List<ByteString> changed =
        files.stream()
            .map(it -> Samples.flip(it, 500))
            .collect(Collectors.toCollection(ArrayList::new));
    files.addLast(randomBytes(-1, 500));
    changed.addFirst(files.getLast());
    Recipe parent = host.put(name, Tars.of(1, files));
    long before = host.segmentBytes();

    host.beginOver(name, parent).send(Tars.of(2, changed));

    assertThat(host.segmentBytes() - before).isLessThan(before / 10);
  }

  @Test
  void laterWindowsFollowALargeInsertion() {
    ByteString first = randomBytes(1, 40 * MIB);
    ByteString second = randomBytes(2, 3 * MIB).concat(edited(first, 3, 200));
    Recipe parent = host.put(name, first);
    long before = host.segmentBytes();

    Recipe recipe = host.beginOver(name, parent).send(second);

    assertThat(host.segmentBytes() - before).isLessThan(7 * MIB / 2);
    assertThat(Bytes.sha256(host.get(name, recipe))).isEqualTo(Bytes.sha256(second));
  }

  @Test
  void littleOfAnUnlikeParentIsRead() {
    Recipe parent = host.put(name, randomBytes(1, 40 * MIB));

    HostUpload upload = host.beginOver(name, parent);
    upload.send(randomBytes(2, 40 * MIB));

    assertThat(upload.copiedBytes()).isZero();
    assertThat(host.comparedBytes).isBetween(1L, 40L * MIB / 10);
  }

  @Test
  void aLongSeriesStaysCompactOnceItsEarlierVersionsAreCollected() {
    ByteString version = randomBytes(1, 2 * MIB);
    Recipe recipe = host.put(name, version);
    for (int night = 2; night <= 100; night++) {
      version = edited(version, night, 100);
      recipe = host.beginOver(name, recipe).send(version);
    }
    assertThat(host.segmentBytes()).as("of 200 MiB").isLessThan(12 * MIB);
    try (HostRead read = host.open(name, recipe)) {
      assertThat(read.plan(0, version.size()).getLength())
          .as("from 64 segments")
          .isGreaterThan(version.size() / 4);
    }

    var collection = new HostCollection(host, zone);
    collection.open();
    collection.mark(name, recipe);
    collection.sweepAndCompact();

    assertThat(host.get(name, recipe)).isEqualTo(version);
    assertThat(host.segmentBytes()).isLessThan(version.size() * 13L / 10);
  }

  @Test
  void aWindowWithVeryManyDeltasTakesSeveralLeaves() {
    ByteString first = randomBytes(1, 24 * MIB);
    ByteString second = edited(first, 2, 50_000);
    Recipe parent = host.put(name, first);

    Recipe recipe = host.beginOver(name, parent).send(second);

    assertThat(host.pages.values())
        .filteredOn(it -> Format.LEAF_WITH_DELTAS.isKindOf(it.getBody()))
        .hasSizeGreaterThan(1);
    assertThat(Bytes.sha256(host.get(name, recipe))).isEqualTo(Bytes.sha256(second));
  }

  @Test
  void hintsFindRangesInSeveralParents() {
    ObjectName sealed = host.newSealedName(zone);
    try (SealedClient client = SealedClient.admitted(host, sealed, randomBytes(1, 32))) {
      List<NamedRecipe> parents = new ArrayList<>();
      List<Hint> hints = new ArrayList<>();
      ByteString data = ByteString.EMPTY;
      for (int parent = 0; parent < 3; parent++) {
        ByteString bytes = randomBytes(parent, 3 * MIB);
        parents.add(MemoryHost.named(sealed, client.put(sealed, bytes)));
        ByteString piece = edited(bytes.substring(MIB, 2 * MIB), parent, 300);
        hints.add(
            Hint.newBuilder()
                .setStart(data.size())
                .setLength(piece.size())
                .setParent(parent)
                .setParentStart(MIB)
                .setParentLength(MIB)
                .build());
        data = data.concat(piece);
      }
      long before = host.segmentBytes();

      Recipe recipe = client.put(sealed, data, parents, hints);

      assertThat(host.segmentBytes() - before).isLessThan(data.size() / 10);
      assertThat(client.get(sealed, recipe)).isEqualTo(data);
    }
  }
}

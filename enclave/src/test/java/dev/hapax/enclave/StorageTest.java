package dev.hapax.enclave;

import static dev.hapax.enclave.rig.Refusals.assertRefused;
import static dev.hapax.enclave.rig.Samples.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.rig.HostRead;
import dev.hapax.enclave.rig.HostUpload;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.Tars;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.StorageSettings;
import dev.hapax.protocol.calls.FeedResult;
import dev.hapax.protocol.calls.Plan;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Storage;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Tar archives, zeros, and a zone's settings for them and for compression. */
class StorageTest {
  private static final List<ByteString> FILES = files(1, 400, 20_000);

  private final MemoryHost host = new MemoryHost(4, 0);
  private final ObjectName name = host.newName(host.enclaves.newZone(StorageSettings.defaults()));

  @Test
  void theNextVersionOfATarCostsItsHeadersAndWhatChanged() {
    host.put(name, Tars.of(1, FILES));
    List<ByteString> next = new ArrayList<>(FILES);
    next.add(7, randomBytes(2, 10_000));
    ByteString tar = Tars.of(2, next);

    assertThat(added(name, tar)).isBetween(10_000L, 30_000L);
    assertThat(added(name, tar)).as("the same again").isZero();
    assertThat(added(name, ByteString.copyFrom(List.of(tar.substring(333_333)))))
        .isLessThan(40_000);
  }

  @Test
  void aZoneMayCutTarsLikeOtherData() {
    ObjectName plain = host.newName(host.enclaves.newZone(StorageSettings.of(2, false)));
    host.put(plain, Tars.of(1, FILES));
    assertThat(added(plain, Tars.of(2, FILES))).isGreaterThan(3_000_000);
  }

  @Test
  void zerosCostNoSegment() {
    assertThat(added(name, Bytes.wrap(new byte[40 << 20]))).isZero();
    ByteString island = randomBytes(3, 1000);
    ByteString zeros = Bytes.wrap(new byte[3 << 20]);
    assertThat(added(name, zeros.concat(island).concat(zeros))).isBetween(1000L, 1200L);
  }

  @Test
  void aShortRangeOfATarOfTinyFilesReadsLessThanAMebibyte() {
    ByteString tar = Tars.of(1, files(4, 20_000, 400));
    Recipe recipe = host.put(name, tar);
    long largestPage =
        host.pages.values().stream().mapToLong(it -> it.getBody().size()).max().orElseThrow();
    assertThat(largestPage).isLessThan(128 * 1024);
    assertThat(host.segments.values())
        .as("a restore looks up the chunks of 200 manifests at once")
        .allMatch(it -> it.getManifest().size() < 32 * Limits.MAX_SEGMENT_CHUNKS + 100);
    var random = new Random(4);
    try (HostRead read = host.open(name, recipe)) {
      for (int i = 0; i < 100; i++) {
        int at = random.nextInt(tar.size() - 4096);
        Plan.Step step = read.plan(at, 4096);
        List<ByteString> bodies = read.bodies(step);
        assertThat(read.assemble(step, bodies)).isEqualTo(tar.substring(at, at + 4096));
        assertThat(largestPage + bodies.stream().mapToLong(ByteString::size).sum())
            .isLessThan(1 << 20);
      }
    }
  }

  @Test
  void damagedAndCutOffTarsReadBackThroughWindowsThatCloseAnywhere() {
    for (int seed = 0; seed < 40; seed++) {
      var random = new Random(seed);
      byte[] bytes = Tars.of(seed, files(seed, 150, 9000)).toByteArray();
      for (int i = 0; i < seed; i++) {
        int at = random.nextInt(bytes.length - 9000);
        Arrays.fill(bytes, at, at + random.nextInt(9000), (byte) random.nextInt(2));
      }
      int from = random.nextInt(2) * random.nextInt(20_000);
      ByteString tar = Bytes.wrap(bytes).substring(from, bytes.length - random.nextInt(20_000));
      HostUpload upload = host.begin(name);
      int at = 0;
      for (int end = 300_000; end < tar.size(); at = end, end += random.nextInt(100_000)) {
        FeedResult fed = upload.feed(tar.substring(at, end), true, false);
        if (fed.hasWindow()) {
          upload.complete(fed.getWindow());
        }
      }
      assertThat(host.get(name, upload.send(tar.substring(at)))).as("seed %d", seed).isEqualTo(tar);
    }
  }

  @Test
  void theLevelDecidesHowHardItCompresses() {
    ByteString text =
        ByteString.copyFromUtf8(
            new Random(5)
                .ints(150_000, 0, 500)
                .mapToObj("word%d "::formatted)
                .collect(Collectors.joining()));
    List<Long> sizes =
        IntStream.of(0, 1, 19)
            .mapToObj(level ->
                added(host.newName(host.enclaves.newZone(StorageSettings.of(level, true))), text))
            .toList();
    assertThat(sizes.get(0)).isGreaterThan(text.size());
    assertThat(sizes.get(1)).isLessThan(text.size() / 2);
    assertThat(sizes.get(2)).isLessThan(sizes.get(1) * 9 / 10);
    assertRefused(
        Reason.INVALID,
        () -> host.enclaves.newZone(Storage.newBuilder().setCompressionLevel(20).build()));
  }

  /** By segments alone, and only if it reads back. */
  private long added(ObjectName object, ByteString data) {
    long before = host.segmentBytes();
    assertThat(host.get(object, host.put(object, data))).isEqualTo(data);
    return host.segmentBytes() - before;
  }

  private static List<ByteString> files(int seed, int count, int mostBytes) {
    var random = new Random(seed);
    return IntStream.range(0, count)
        .mapToObj(_ -> randomBytes(random.nextLong(), random.nextInt(mostBytes)))
        .toList();
  }
}

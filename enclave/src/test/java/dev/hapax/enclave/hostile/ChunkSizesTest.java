package dev.hapax.enclave.hostile;

import static dev.hapax.enclave.rig.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.enclave.rig.ClaimingClient;
import dev.hapax.enclave.rig.HostCollection;
import dev.hapax.enclave.rig.HostUpload;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.enclave.rig.SealedClient;
import dev.hapax.enclave.rig.Tars;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.calls.FeedResult;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.sealed.ClientMessage;
import dev.hapax.protocol.shard.Answer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A host that wants to know where the chunks or tar members of a sealed upload begin. */
class ChunkSizesTest {
  private static final int BLOCK = Limits.SEALED_BLOCK_BYTES;

  private final MemoryHost host = new MemoryHost(1, 0);
  private final ByteString zone = host.enclaves.newZone(Samples.exact());
  private final ObjectName name = host.newSealedName(zone);
  private final SealedClient client =
      SealedClient.admitted(host, name, Samples.randomBytes(1, Key.BYTES));

  @Test
  void aFlushAfterEveryBlockEndsAWindowOnlyAtEachStride() {
    assertThat(blocksThatEndAWindow(1)).containsExactly(16, 32);
  }

  @Test
  void aFlushBetweenStridesLeavesTheOpenStrideBehind() {
    assertThat(blocksThatEndAWindow(7)).containsExactly(21, 35);
  }

  @Test
  void withAShardForEachSlotAllSegmentsLookAlike() {
    HostUpload upload = client.begin(name);
    ByteString longAndShort =
        Tars.of(1, members(200, 3000, 9000, 15_000))
            .concat(ByteString.copyFromUtf8("x".repeat(70_000)));
    Window window =
        upload.regroup(
            upload.feedOnly(client.block(longAndShort, true), false, true).getWindow(), 256);
    List<Segment> segments = pack(upload, window);
    assertThat(segments).hasSizeGreaterThan(3);
    // Two chunks may share a slot, and then they may take two units.
    assertThat(segments.stream().map(it -> it.getBody().size()).distinct())
        .hasSizeLessThan(3)
        .allMatch(size -> size > 65_536);
    assertThat(segments.stream().map(Segment::getContentBytes).distinct())
        .hasSizeLessThan(3)
        .allMatch(size -> size > 65_536);
  }

  @Test
  void anObjectOfOneChunkIsNotPaddedFurther() {
    HostUpload upload = client.begin(name);
    Window window = upload.feedLast(client.block(Samples.randomBytes(2, 5000), true));
    assertThat(pack(upload, upload.regroup(window, 256)))
        .singleElement()
        .matches(it -> it.getBody().size() < 5500);
  }

  @Test
  void aWindowIsRegroupedOnlyAsSplitsWouldHaveIt() {
    HostUpload upload = client.begin(name);
    Window window = upload.feedLast(client.block(Samples.randomBytes(2, 200_000), true));
    upload.regroup(window, 4);
    assertRefused(Reason.INVALID, () -> upload.regroup(window, 5));
    assertThat(upload.regroup(window, 12).getPartsList()).isNotEmpty();
  }

  @Test
  void aSegmentThatIsThinnedToOneMemberDoesNotShowItsSize() {
    Set<Integer> sizes = new HashSet<>();
    for (ByteString member : members(8300, 10_000, 12_000)) {
      client.put(name, Tars.of(1, List.of(member, Samples.randomBytes(member.size() + 1, 90_000))));
      Recipe kept = client.put(name, member);
      var collection = new HostCollection(host, zone);
      collection.open();
      collection.mark(name, kept);
      collection.sweepAndCompact();
      assertThat(host.segments).hasSize(1);
      host.segments.values().forEach(it -> sizes.add(it.getBody().size()));
      assertThat(client.get(name, kept)).isEqualTo(member);
    }
    assertThat(sizes).hasSize(1);
  }

  @Test
  void noChoiceOfWhatIsLeftTellsTwoArchivesApartWhoseMembersRoundAlike() {
    List<List<Integer>> sizes = new ArrayList<>();
    for (List<ByteString> members :
        List.of(members(8300, 8400, 8500), members(12_000, 12_100, 12_200))) {
      List<Integer> ofSubsets = new ArrayList<>();
      for (int count = 1; count <= members.size(); count++) {
        client.put(
            name,
            Tars.of(
                1,
                Stream.concat(members.stream(), Stream.of(Samples.randomBytes(9, 90_000)))
                    .toList()));
        List<Recipe> kept = members.stream().limit(count).map(it -> client.put(name, it)).toList();
        var collection = new HostCollection(host, zone);
        collection.open();
        kept.forEach(it -> collection.mark(name, it));
        collection.sweepAndCompact();
        ofSubsets.add((int) host.segmentBytes());
        var emptying = new HostCollection(host, zone);
        emptying.open();
        emptying.sweepAndCompact();
      }
      sizes.add(ofSubsets);
    }

    assertThat(sizes.getFirst()).isSorted().doesNotHaveDuplicates().isEqualTo(sizes.getLast());
  }

  @Test
  void evenWithOneShardAShortSegmentShowsOnlyARoundSize() {
    for (ByteString member : members(8300, 10_000, 11_500)) {
      client.put(name, Tars.of(1, List.of(member)));
    }

    // One size for the members, and one for their headers.
    assertThat(host.segments.values().stream().map(it -> it.getBody().size()).distinct())
        .hasSize(2);
  }

  @Test
  void aClaimDoesNotShowWhereItEnds() {
    var claiming = new ClaimingClient(host, zone);
    HostUpload upload = claiming.session.begin(claiming.name);
    ClientMessage.Builder claim =
        ClientMessage.newBuilder()
            .setClaim(ClaimingClient.claimOf(ClaimingClient.chunks(1)).setLast(false));
    FeedResult fed = upload.feedOnly(claiming.session.frame(claim).getBytes(), false, false);
    assertThat(fed.hasWindow()).isTrue();
    assertThat(fed.getSize()).isZero();
  }

  /** Flushes after every so many blocks, and checks that the object comes back. */
  private List<Integer> blocksThatEndAWindow(int flushEvery) {
    ByteString data = Samples.randomBytes(3, 36 * BLOCK);
    List<Integer> ends = new ArrayList<>();
    HostUpload upload = client.begin(name);
    for (int block = 1; block <= 36; block++) {
      upload.feed(
          client.block(data.substring((block - 1) * BLOCK, block * BLOCK), false), false, false);
      FeedResult fed = upload.feed(ByteString.EMPTY, block % flushEvery == 0, false);
      if (fed.hasWindow()) {
        upload.complete(fed.getWindow());
        ends.add(block);
        assertThat(host.segmentBytes() / (double) Limits.SEALED_STRIDE_BYTES)
            .isBetween(ends.size() - 0.1, ends.size() + 0.1);
      }
    }
    upload.complete(upload.feedLast(client.block(ByteString.EMPTY, true)));
    Recipe recipe = upload.finish();
    client.receive(upload.reply());
    assertThat(client.get(name, recipe)).isEqualTo(data);
    return ends;
  }

  private static List<Segment> pack(HostUpload upload, Window window) {
    return window.getPartsList().stream()
        .flatMap(part -> upload.pack(window, part.getShard(), Answer.getDefaultInstance()).stream())
        .toList();
  }

  private static List<ByteString> members(int... sizes) {
    return IntStream.of(sizes).mapToObj(size -> Samples.randomBytes(size, size)).toList();
  }
}

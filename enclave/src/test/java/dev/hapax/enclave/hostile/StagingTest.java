package dev.hapax.enclave.hostile;

import static dev.hapax.enclave.rig.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.enclave.rig.HostCompose;
import dev.hapax.enclave.rig.HostUpload;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.enclave.rig.SealedClient;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.calls.BeginUpload;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.recipe.Segment;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A host that destages small objects in other ways than it should. */
class StagingTest {
  private static final ByteString DATA = Samples.randomBytes(1, 100_000);
  private static final ByteString OTHER = Samples.randomBytes(2, 100_000);
  private static final ByteString KEY = Samples.randomBytes(3, Key.BYTES);

  private final MemoryHost host = new MemoryHost(4, 0);
  private final ByteString zone = host.enclaves.newZone(Samples.exact());
  private final ObjectName name = host.newName(zone);

  @Test
  void anObjectReadsTheSameBeforeAndAfterAndThenSharesItsChunks() {
    Recipe staged = stage(name, DATA);
    assertThat(host.segments).isEmpty();
    assertThat(host.get(name, staged)).isEqualTo(DATA);

    Recipe destaged = host.destage(name, staged);
    assertThat(destaged.getSerializedSize()).isLessThan(2000);
    assertThat(host.get(name, destaged)).isEqualTo(DATA);

    long stored = host.segmentBytes();
    host.put(host.newName(zone), DATA);
    assertThat(host.segmentBytes()).isEqualTo(stored).isGreaterThan(DATA.size());
  }

  @Test
  void onlyASmallObjectThatIsNotTinyGetsATicket() {
    assertThat(
            Stream.of(
                    Limits.TINY_BYTES,
                    Limits.TINY_BYTES + 1,
                    Limits.SMALL_BYTES,
                    Limits.SMALL_BYTES + 1)
                .map(size -> !stage(name, Samples.randomBytes(size, size)).getTicket().isEmpty()))
        .containsExactly(false, true, true, false);
    assertThat(stage(HostCompose.part(name, Bytes.randomId(), 1), DATA).getTicket()).isEmpty();
  }

  @Test
  void aStagedRootDoesNotShowHowWellItsContentCompresses() {
    ByteString zeros = Bytes.wrap(new byte[DATA.size()]);

    assertThat(stage(name, zeros).getRoot().getBody().size())
        .isEqualTo(stage(name, DATA).getRoot().getBody().size());
  }

  @Test
  void aTicketFitsOnlyItsOwnRootAndTenant() {
    Recipe staged = stage(name, DATA);
    Recipe withOtherRoot = staged.toBuilder().setRoot(stage(name, OTHER).getRoot()).build();

    assertRefused(Reason.DAMAGED, () -> host.destage(name, withOtherRoot));
    assertRefused(Reason.DAMAGED, () -> host.destage(host.newName(zone), staged));
  }

  @Test
  void aDestagedRootFitsOnlyTheVersionsThatNamedTheStagedOne() {
    Recipe staged = stage(name, DATA);
    ObjectName copyName = name.toBuilder().setKey("copy").build();
    Recipe copy = new HostCompose(host, copyName).copy(name, staged);
    Segment root = host.destage(name, stage(name, OTHER)).getRoot();

    assertRefused(Reason.DAMAGED, () -> host.get(name, staged.toBuilder().setRoot(root).build()));
    assertThat(host.get(copyName, host.destage(copyName, copy))).isEqualTo(DATA);
  }

  @Test
  void theHostCanNeitherAddBytesNorSkipStoringThem() {
    try (HostUpload upload = HostUpload.ofStaged(host, name, stage(name, DATA))) {
      assertRefused(Reason.INVALID, () -> upload.feedOnly(OTHER, false, true));
      assertRefused(Reason.INVALID, upload::finish);
    }
  }

  @Test
  void aSealedObjectIsDestagedWithoutItsClientAndStaysClosedToTheHost() {
    ObjectName sealed = host.newSealedName(zone);
    Recipe staged = stageSealed(sealed);

    ObjectName asGateway = sealed.toBuilder().setMode(Mode.GATEWAY).build();
    Recipe destaged = host.destage(asGateway, staged);

    assertThat(SealedClient.admitted(host, sealed, KEY).get(sealed, destaged)).isEqualTo(DATA);
    assertRefused(Reason.DAMAGED, () -> host.get(asGateway, destaged));
    Recipe own = stage(asGateway, OTHER);
    assertRefused(
        Reason.DAMAGED,
        () -> host.get(asGateway, own.toBuilder().setRoot(destaged.getRoot()).build()));
  }

  @Test
  void theHostGetsNoThirdGroupingOfASealedObjectsChunks() {
    ObjectName sealed = host.newSealedName(zone);
    Recipe staged = stageSealed(sealed);
    Set<List<Integer>> groupings = new HashSet<>();

    for (int shards = 1; shards <= Limits.SLOTS; shards++) {
      try (HostUpload upload = HostUpload.ofStaged(host, sealed, staged)) {
        Window window = upload.regroup(Window.getDefaultInstance(), shards);
        groupings.add(window.getPartsList().stream().map(Window.Part::getShard).toList());
      }
    }

    assertThat(groupings).hasSize(2);
  }

  private Recipe stageSealed(ObjectName sealed) {
    try (SealedClient client = SealedClient.admitted(host, sealed, KEY);
        HostUpload upload =
            host.beginStaging(
                BeginUpload.newBuilder()
                    .setName(sealed)
                    .setRequest(client.putFrame(sealed, Metadata.getDefaultInstance())))) {
      upload.feed(client.block(DATA, true), false, true);
      return upload.finish();
    }
  }

  private Recipe stage(ObjectName object, ByteString data) {
    return host.beginStaging(BeginUpload.newBuilder().setName(object)).send(data);
  }
}

package dev.hapax.enclave.hostile;

import static dev.hapax.enclave.rig.Refusals.assertRefused;
import static dev.hapax.enclave.rig.Samples.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.rig.HostRead;
import dev.hapax.enclave.rig.HostUpload;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.StorageSettings;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.shard.Answer;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the enclave keeps to save work must never pass for another upload's or read's. */
class ReusedMemoryTest {
  private final MemoryHost host = new MemoryHost(1, 0);

  @Test
  void anUploadThatIsClosedWhileItIsPackedStoresItsOwnBytes() throws Exception {
    // Slow compression, so that the close and the other upload come in the middle of it.
    ObjectName name = host.newName(host.enclaves.newZone(StorageSettings.of(19, true)));
    ObjectName other = host.newName(host.enclaves.newZone(StorageSettings.defaults()));
    ByteString data = ByteString.copyFromUtf8(Bytes.hex(randomBytes(1, 1 << 20)));
    ByteString half = data.substring(1 << 20);
    HostUpload upload = host.begin(name);
    upload.feed(data.substring(0, 1 << 20), false, false);
    Window window = upload.feedLast(half);
    Answer answer = upload.offer(window.getParts(0));
    var packing = new FutureTask<>(() -> upload.pack(window, 0, answer));
    Thread packer = Thread.ofPlatform().start(packing);
    while (packer.isAlive()
        && Stream.of(packer.getStackTrace()).noneMatch(it -> it.toString().contains("Packing"))) {
      Thread.onSpinWait();
    }

    upload.close();
    HostUpload next = host.begin(other);
    next.feed(randomBytes(2, 1 << 20), false, false);
    next.feed(randomBytes(3, 1 << 20), false, false);
    upload.store(0, packing.get());

    long stored = host.segmentBytes();
    assertThat(host.get(name, host.put(name, data))).isEqualTo(data);
    assertThat(host.segmentBytes()).as("it rests on what was packed").isEqualTo(stored);
  }

  @Test
  void aLaterWindowMayBeOfferedFirstButNoneSealedUnoffered() {
    ObjectName name = host.newName(host.enclaves.newZone(StorageSettings.defaults()));
    ByteString block = randomBytes(4, 600_000);
    HostUpload upload = host.begin(name);
    Window first = upload.feedOnly(block, true, false).getWindow();
    Window second = upload.reopen(upload.feedOnly(block, false, true).getWindow());

    assertRefused(Reason.INVALID, () -> upload.sealOnly(first, List.of()));
    upload.complete(upload.reopen(first));
    upload.complete(second);
    assertThat(host.get(name, upload.finish())).isEqualTo(block.concat(block));
    assertThat(host.segmentBytes()).isLessThan(2L * block.size());
  }

  @Test
  void aReadOpensASegmentOnceAndSharesItWithNoOther() {
    ObjectName name = host.newName(host.enclaves.newZone(StorageSettings.defaults()));
    ByteString data = randomBytes(5, 100_000);
    Recipe recipe = host.put(name, data);
    List<ByteString> noBody = List.of(ByteString.EMPTY);
    HostRead read = host.open(name, recipe);
    HostRead another = host.open(name, recipe);

    assertThat(read.range(0, 1000)).isEqualTo(data.substring(0, 1000));
    assertRefused(Reason.DAMAGED, () -> another.assemble(another.plan(0, 1000), noBody));
    assertThat(read.assemble(read.plan(1000, 99_000), noBody)).isEqualTo(data.substring(1000));
    assertRefused(Reason.DAMAGED, () -> read.assemble(read.plan(0, 1000), noBody));
  }
}

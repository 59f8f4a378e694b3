package dev.hapax.dedup.shard;

import static dev.hapax.enclave.rig.Samples.epochs;
import static dev.hapax.enclave.rig.Samples.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.rig.HostUpload;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.shard.Answer;
import dev.hapax.protocol.shard.ShardCommand;
import org.junit.jupiter.api.Test;

/** Chunks that were offered in one epoch may be written, and so indexed, in the next. */
class LateEntriesTest {
  @Test
  void theyAreDroppedOnTimeThoughTheirEpochCountedNothing() {
    var shard = new ShardPartition();
    ByteString zone = shard.host.enclaves.newZone(epochs(1_000_000, 60));
    HostUpload upload = shard.host.begin(shard.host.newName(zone));
    Window window = upload.feedLast(randomBytes(1, 600_000));
    Answer answer =
        shard.run(ShardCommand.newBuilder().setOffer(window.getParts(0).getOffer())).getAnswer();
    shard.rotate(zone);
    shard.register(Bytes.randomId(), ShardPartition.batch(zone, upload.pack(window, 0, answer)));
    assertThat(shard.indexEntries()).isPositive();

    shard.clock.nowMillis += 60_000;
    for (int round = 0; round < 5; round++) {
      shard.maintain();
    }
    assertThat(shard.indexEntries()).isZero();
  }
}

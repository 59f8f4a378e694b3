package dev.hapax.enclave.hostile;

import static dev.hapax.enclave.rig.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.enclave.rig.HostUpload;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.enclave.rig.SealedClient;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** A host replays, reorders, drops and cuts a client's frames. */
class SessionFramesTest {
  private static final ByteString CLIENT_KEY = Samples.randomBytes(1, Key.BYTES);
  private static final ByteString BLOCK = Samples.randomBytes(2, Limits.SEALED_BLOCK_BYTES);
  private static final ByteString END = ByteString.copyFromUtf8("end");

  private final MemoryHost host = new MemoryHost(1, 0);
  private final ObjectName name = host.newSealedName(host.enclaves.newZone(Samples.exact()));
  private final SealedClient client = SealedClient.admitted(host, name, CLIENT_KEY);
  private final Frame put = client.putFrame(name, Metadata.getDefaultInstance());
  private final HostUpload upload = host.begin(name, put);
  private final ByteString first = client.block(BLOCK, false);
  private final ByteString last = client.block(END, true);

  @Test
  void framesInOrderMakeTheObjectOnce() {
    upload.feed(first, false, false);
    upload.complete(upload.feedLast(last));
    Recipe recipe = upload.finish();
    assertThat(client.receive(upload.reply()).getSize()).isEqualTo(BLOCK.size() + END.size());
    assertRefused(Reason.INVALID, upload::finish);
    assertThat(client.get(name, recipe)).isEqualTo(BLOCK.concat(END));
    assertRefused(Reason.DAMAGED, () -> host.begin(name, put));
  }

  @Test
  void aReplayedBlockEndsTheUpload() {
    upload.feed(first, false, false);
    assertRefused(Reason.DAMAGED, () -> upload.feed(first, false, false));
    assertOver();
  }

  @Test
  void aDroppedOrOvertakenBlockEndsTheUpload() {
    assertRefused(Reason.DAMAGED, () -> upload.feedLast(last));
    assertOver();
  }

  @Test
  void aTruncatedBlockEndsTheUpload() {
    assertRefused(Reason.DAMAGED, () -> upload.feed(first.substring(0, 1000), false, false));
    assertOver();
  }

  @Test
  void theHostCannotCallAnEarlierBlockTheLast() {
    assertRefused(Reason.INVALID, () -> upload.feedLast(first));
    assertOver();
  }

  @Test
  void theHostCannotEndAnUploadWithoutAFrame() {
    upload.feed(first, false, false);
    assertRefused(Reason.INVALID, upload::finish);
    assertRefused(Reason.DAMAGED, () -> upload.feedLast(ByteString.EMPTY));
    assertOver();
  }

  @Test
  void aBlockOfAnotherSessionEndsTheUpload() {
    SealedClient twin = SealedClient.admitted(host, name, CLIENT_KEY);
    twin.begin(name);
    assertRefused(Reason.DAMAGED, () -> upload.feed(twin.block(BLOCK, false), false, false));
    assertOver();
  }

  @Test
  void aSessionHasOneUploadAtATime() {
    SealedClient eager = SealedClient.admitted(host, name, CLIENT_KEY);
    eager.begin(name);
    assertRefused(Reason.INVALID, () -> eager.begin(name));
  }

  @Test
  void aFinishedUploadTakesNoBlockOfTheNext() {
    upload.feed(first, false, false);
    upload.complete(upload.feedLast(last));
    upload.finish();
    HostUpload next = client.begin(name);
    assertRefused(Reason.INVALID, () -> upload.feed(client.block(BLOCK, false), false, false));
    assertRefused(Reason.INVALID, () -> next.feedLast(client.block(END, true)));
    assertRefused(Reason.INVALID, next::finish);
  }

  @Test
  void ofTwoRacingUploadsOfOneRequestOneBegins() throws Exception {
    try (ExecutorService threads = Executors.newFixedThreadPool(2)) {
      for (int round = 0; round < 20; round++) {
        Frame request =
            SealedClient.admitted(host, name, CLIENT_KEY)
                .putFrame(name, Metadata.getDefaultInstance());
        var together = new CyclicBarrier(2);
        Callable<HostUpload> begin =
            () -> {
              together.await();
              return host.begin(name, request);
            };
        assertThat(threads.invokeAll(List.of(begin, begin)))
            .extracting(Future::state)
            .containsExactlyInAnyOrder(Future.State.SUCCESS, Future.State.FAILED);
      }
    }
  }

  /** Not even the right frames mend it. */
  private void assertOver() {
    assertRefused(Reason.INVALID, () -> upload.feed(first, false, false));
    assertRefused(Reason.INVALID, () -> upload.feedLast(last));
    assertRefused(Reason.INVALID, upload::finish);
  }
}

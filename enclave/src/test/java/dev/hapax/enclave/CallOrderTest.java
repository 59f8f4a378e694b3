package dev.hapax.enclave;

import static dev.hapax.enclave.rig.Refusals.assertRefused;
import static dev.hapax.enclave.rig.Samples.exact;
import static dev.hapax.enclave.rig.Samples.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.rig.HostRead;
import dev.hapax.enclave.rig.HostUpload;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.MemoryShard;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.calls.BeginLookup;
import dev.hapax.protocol.calls.Lookup;
import dev.hapax.protocol.calls.OpenObject;
import dev.hapax.protocol.calls.Plan;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.failure.Failure;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.shard.Answer;
import dev.hapax.protocol.shard.Offer;
import dev.hapax.protocol.shard.Receipt;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class CallOrderTest {
  private static final ByteString DATA = randomBytes(1, 300_000);

  private final MemoryHost host = new MemoryHost(1, 0);
  private final MemoryShard shard = host.shards.getFirst();
  private final ObjectName name = host.newName(host.enclaves.newZone(exact()));

  @Test
  void uploadCallsOutOfOrderAreRefusedAndChangeNothing() {
    HostUpload upload = host.begin(name);
    assertRefused(Reason.INVALID, upload::finish);
    assertRefused(Reason.INVALID, () -> upload.seal(Window.getDefaultInstance(), List.of()));
    Window first = upload.flush(DATA);
    Window second = upload.feedLast(DATA);
    assertRefused(Reason.INVALID, () -> upload.feedLast(DATA));
    assertRefused(Reason.INVALID, () -> upload.seal(first, List.of()));
    assertRefused(Reason.INVALID, () -> upload.pack(first, 1, Answer.getDefaultInstance()));
    List<Receipt> receipts = upload.store(second);
    assertRefused(Reason.INVALID, () -> upload.store(second));
    assertRefused(Reason.INVALID, () -> upload.seal(second, receipts));
    upload.complete(first);
    assertRefused(Reason.INVALID, upload::finish);
    upload.seal(second, receipts);
    assertRefused(Reason.INVALID, () -> upload.release(second));
    assertRefused(Reason.INVALID, () -> upload.reopen(first));
    assertThat(host.get(name, upload.finish())).isEqualTo(DATA.concat(DATA));
    Window again = upload.reopen(second);
    assertRefused(Reason.INVALID, upload::finish);
    upload.complete(again);
    assertThat(host.get(name, upload.finish())).isEqualTo(DATA.concat(DATA));
    upload.close();
    assertRefused(Reason.NO_SUCH_HANDLE, upload::finish);
  }

  @Test
  void aStepLiesInTheObjectAndAssemblesOnce() {
    HostRead read = host.open(name, host.put(name, DATA));
    assertRefused(Reason.INVALID, () -> read.plan(-1, 1));
    assertRefused(Reason.INVALID, () -> read.plan(DATA.size(), 1));
    assertRefused(Reason.INVALID, () -> read.plan(0, 0));
    Plan.Step step = read.plan(DATA.size() - 5, 100);
    assertThat(read.assemble(step, read.bodies(step))).isEqualTo(DATA.substring(DATA.size() - 5));
    assertRefused(Reason.INVALID, () -> read.assemble(step, read.bodies(step)));
  }

  @Test
  void aLookUpFinishesOnceAndWithOneValueForEachTag() {
    Offer offer = host.begin(name).feedLast(DATA).getParts(0).getOffer();
    shard.answer(offer);
    assertRefused(Reason.INVALID, () -> shard.finish(shard.lookups.getLast()));
    Lookup lookup = shard.begin(offer.getZoneId(), BeginLookup.newBuilder().setOffer(offer));
    assertRefused(
        Reason.INVALID, () -> shard.finish(lookup.toBuilder().addTags(Bytes.randomId()).build()));
    shard.close();
    assertRefused(Reason.NO_SUCH_HANDLE, () -> shard.answer(offer));
  }

  @Test
  void aShardRefusesAnothersChunks() {
    Offer offer = host.begin(name).feedLast(DATA).getParts(0).getOffer();
    assertRefused(
        Reason.INVALID, () -> new MemoryShard(host.enclaves.dedup(), 1, 4, 0).answer(offer));
  }

  @Test
  void anEnclaveAnswersItsOwnRolesCallsOnly() {
    assertRefused(
        Reason.INVALID,
        () -> Calls.OPEN_OBJECT.invoke(host.enclaves.dedup(), OpenObject.getDefaultInstance()));
    assertRefused(Reason.INVALID, () -> new MemoryShard(host.enclaves.ingest(), 0, 1, 0));
  }

  @Test
  void arbitraryBytesAreRefusedWithoutAFault() {
    for (int seed = 0; seed < 3000; seed++) {
      var random = new Random(seed);
      int number = 32 + random.nextInt(24);
      ByteString request =
          Bytes.wrap(Format.ENCLAVE_CALL.header())
              .concat(Bytes.of(number).substring(7))
              .concat(randomBytes(random.nextLong(), random.nextInt(12)));
      Enclave enclave = number < 50 ? host.enclaves.ingest() : host.enclaves.dedup();
      ByteString reply = Bytes.wrap(enclave.call(request.toByteArray()));
      if (Format.FAILURE.isKindOf(reply)) {
        assertThat(Format.FAILURE.decode(reply, Failure.parser()).getReason())
            .as("seed %d", seed)
            .isNotEqualTo(Reason.INTERNAL);
      } else {
        // Closing what is not open is the only call that can succeed.
        assertThat(Format.ENCLAVE_RESULT.body(reply)).as("seed %d", seed).isEmpty();
      }
    }
  }
}

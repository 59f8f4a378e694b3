package dev.hapax.enclave.hostile;

import static dev.hapax.enclave.rig.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.enclave.rig.HostRead;
import dev.hapax.enclave.rig.HostUpload;
import dev.hapax.enclave.rig.KeyedEnclaves;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.enclave.rig.SealedClient;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.calls.Plan;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.keys.Role;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A host tries to make the ingest enclave hold more than its budgets. */
class HeldMemoryTest {
  private static final ByteString CLIENT_KEY = Samples.randomBytes(1, Key.BYTES);

  private final List<WeakReference<byte[]>> requests = new ArrayList<>();
  private final MemoryHost host = new MemoryHost(new KeyedEnclaves(this::watch), 1, 0);
  private final ByteString zone = host.enclaves.newZone(Samples.exact());

  @Test
  void plansFillTheReadBudgetAndClosingFreesIt() {
    ObjectName name = host.newName(zone);
    Recipe recipe = host.put(name, Samples.randomBytes(2, Limits.MAX_STEP_BYTES));
    List<Integer> opened = new ArrayList<>();
    for (int round = 0; round < 2; round++) {
      List<HostRead> reads = new ArrayList<>();
      assertRefused(
          Reason.UNAVAILABLE,
          () -> {
            while (reads.size() < Limits.MAX_TRANSFERS) {
              reads.add(host.open(name, recipe));
              for (int step = 0; step < Limits.MAX_OPEN_STEPS; step++) {
                reads.getLast().plan(0, Limits.MAX_STEP_BYTES);
              }
            }
          });
      opened.add(reads.size());
      reads.forEach(HostRead::close);
    }
    // An honest host's whole read-ahead is three such reads.
    assertThat(opened.getFirst()).isGreaterThan(100).isEqualTo(opened.getLast());
  }

  @Test
  void aFailedUploadKeepsNoChunks() {
    ObjectName name = host.newSealedName(zone);
    long before = heapInUse();
    for (int seed = 0; seed < 8; seed++) {
      SealedClient client = SealedClient.admitted(host, name, CLIENT_KEY);
      HostUpload upload = client.begin(name);
      for (int block = 0; block < 16; block++) {
        upload.feed(
            client.block(Samples.randomBytes(block, Limits.SEALED_BLOCK_BYTES), false),
            false,
            false);
      }
      assertRefused(Reason.DAMAGED, () -> upload.feedLast(ByteString.EMPTY));
    }
    assertThat(heapInUse() - before).as("of 32 MiB fed").isLessThan(16 << 20);
  }

  @Test
  void openUploadsAndReadsKeepNoRequest() {
    requests.clear();
    ObjectName name = host.newName(zone);
    ByteString data = Samples.randomBytes(3, 4 << 20);
    HostRead read = host.open(name, host.put(name, data));
    Plan.Step step = read.plan(0, 1000);
    HostUpload upload = host.begin(name);
    upload.complete(upload.flush(data.substring(0, 300_000)));
    upload.store(upload.flush(Samples.randomBytes(4, 300_000)));
    ObjectName sealed = name.toBuilder().setMode(Mode.SEALED).build();
    SealedClient.admitted(host, sealed, CLIENT_KEY).begin(sealed);

    System.gc();
    assertThat(requests).isNotEmpty().allMatch(request -> request.refersTo(null));
    assertThat(read.assemble(step, read.bodies(step))).isEqualTo(data.substring(0, 1000));
  }

  private byte[] watch(Role role, Enclave enclave, byte[] request) {
    if (role == Role.INGEST) {
      requests.add(new WeakReference<>(request));
    }
    return enclave.call(request);
  }

  private static long heapInUse() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }
}

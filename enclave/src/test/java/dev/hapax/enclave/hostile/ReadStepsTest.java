package dev.hapax.enclave.hostile;

import static dev.hapax.enclave.rig.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Aead;
import dev.hapax.crypto.Key;
import dev.hapax.enclave.rig.ClaimingClient;
import dev.hapax.enclave.rig.HostRead;
import dev.hapax.enclave.rig.HostUpload;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.enclave.rig.SealedClient;
import dev.hapax.enclave.rig.Tars;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.calls.FeedResult;
import dev.hapax.protocol.calls.Plan;
import dev.hapax.protocol.calls.PlanRead;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.recipe.SegmentRef;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A host chooses the steps of a client's read, to find where chunks and tar members begin. */
class ReadStepsTest {
  private static final int MIB = 1 << 20;
  private static final ByteString KEY = Samples.randomBytes(1, Key.BYTES);

  private final MemoryHost host = new MemoryHost(4, 0);
  private final ByteString zone = host.enclaves.newZone(Samples.exact());
  private final ObjectName name = host.newSealedName(zone);

  @ParameterizedTest
  @ValueSource(ints = {4, 256})
  void whatAStepNeedsChangesOnlyAtRoundPositions(int shards) {
    var random = new Random(2);
    List<ByteString> files =
        IntStream.range(0, 600)
            .mapToObj(i -> Samples.randomBytes(i, 200 + random.nextInt(20_000)))
            .toList();
    Recipe recipe = client().put(name, Tars.of(1, files));

    try (HostRead read = host.open(name, recipe, client().getFrame(name))) {
      assertThat(changesOf(read, recipe.getSize(), shards))
          .isNotEmpty()
          .allMatch(it -> it % (MIB / 4) == 0);
    }
  }

  @Test
  void norDoAClientEncryptedObjectsStripsShow() {
    var claiming = new ClaimingClient(host, zone);
    List<ByteString> chunks = ClaimingClient.chunks(1);
    Recipe recipe = claiming.put(chunks);

    try (HostRead read =
        host.open(claiming.name, recipe, claiming.session.getFrame(claiming.name))) {
      assertThat(changesOf(read, recipe.getSize(), 256)).isEmpty();
      Set<Integer> boxSizes = new HashSet<>();
      for (int at = 0; at < MIB / 4; at += 10_000) {
        Plan.Step step = read.plan(probe(at, 4));
        // The length of the step is in the box too, as a varint.
        boxSizes.add(read.assemble(step, read.bodies(step)).size() / 1000);
      }
      assertThat(boxSizes).hasSizeLessThan(3);
    }
  }

  @Test
  void thePagesThatAStepNeedsDoNotShowWhereAWindowEnds() {
    ByteString data = Samples.randomBytes(3, 9 * MIB);
    SealedClient client = client();
    Recipe recipe;
    try (HostUpload upload = client.begin(name)) {
      for (int at = 0; at <= data.size(); at += Limits.SEALED_BLOCK_BYTES) {
        boolean last = at == data.size();
        int end = last ? at : at + Limits.SEALED_BLOCK_BYTES;
        FeedResult fed =
            upload.feed(client.block(data.substring(at, end), last), end == 4 * MIB, last);
        if (fed.hasWindow()) {
          upload.complete(fed.getWindow());
        }
      }
      recipe = upload.finish();
    }

    // The first window ends with the last chunk that fits into its 4 MiB.
    Set<Integer> fetched = new HashSet<>();
    for (int before : List.of(1, 1000, 70_000, MIB)) {
      try (HostRead read = host.open(name, recipe, client().getFrame(name))) {
        var _ = read.plan(probe(5 * MIB, 4));
        var _ = read.plan(probe(4 * MIB - before, 4));
        fetched.add(read.pagesFetched());
      }
    }
    assertThat(fetched).hasSize(1);
    assertThat(client().get(name, recipe)).isEqualTo(data);
  }

  @Test
  void aWrongBodyFailsAStepWhicheverBytesItAsksFor() {
    Recipe recipe = client().put(name, Samples.randomBytes(4, MIB));
    try (HostRead read = host.open(name, recipe, client().getFrame(name))) {
      Plan.Step step = read.plan(probe(0, 4));
      assertThat(step.getSegmentsCount()).isEqualTo(host.segments.size());
    }
    for (int wrong = 0; wrong < host.segments.size(); wrong++) {
      try (HostRead read = host.open(name, recipe, client().getFrame(name))) {
        Plan.Step step = read.plan(probe(0, 4));
        List<ByteString> bodies = new ArrayList<>(read.bodies(step));
        bodies.set(wrong, bodies.get(wrong).substring(0, 100));
        assertRefused(Reason.DAMAGED, () -> read.assemble(step, bodies));
      }
    }
  }

  @Test
  void aReadStaysWithinTheRangeThatItsClientAskedFor() {
    ByteString data = Samples.randomBytes(5, 2 * MIB);
    Recipe recipe = client().put(name, data);
    SealedClient client = client();

    try (HostRead read = host.open(name, recipe, client.getFrame(name, 1000, 50))) {
      Aead aead = Key.of(client.receive(read.reply()).getReadKey()).aead();
      assertRefused(Reason.INVALID, () -> read.plan(999, 1));
      assertRefused(Reason.INVALID, () -> read.plan(1050, 1));
      Plan.Step step = read.plan(1000, MIB);
      assertThat(step.getSegmentsCount()).isEqualTo(1);
      assertThat(
              aead.decrypt(
                  Format.SEALED_DATA, read.assemble(step, read.bodies(step)), Bytes.of(1000)))
          .isEqualTo(data.substring(1000, 1050).toByteArray());
    }
  }

  /** Finds by bisection each position at which a step of one byte needs other segments. */
  private static List<Long> changesOf(HostRead read, long size, int shards) {
    LongFunction<List<SegmentRef>> needs = at -> read.plan(probe(at, shards)).getSegmentsList();
    List<Long> changes = new ArrayList<>();
    for (long from = 0;
        !needs.apply(from).equals(needs.apply(size - 1));
        from = changes.getLast()) {
      long same = from;
      long other = size - 1;
      while (other - same > 1) {
        long middle = (same + other) / 2;
        if (needs.apply(middle).equals(needs.apply(from))) {
          same = middle;
        } else {
          other = middle;
        }
      }
      changes.add(other);
    }
    return changes;
  }

  private static PlanRead.Builder probe(long position, int shards) {
    return PlanRead.newBuilder()
        .setPosition(position)
        .setLength(1)
        .setShards(shards)
        .setDropPlanned(true);
  }

  private SealedClient client() {
    return SealedClient.admitted(host, name, KEY);
  }
}

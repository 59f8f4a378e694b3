package dev.hapax.enclave.hostile;

import static dev.hapax.enclave.rig.Refusals.assertRefused;
import static dev.hapax.enclave.rig.Refusals.assertRefusedAsChanged;
import static dev.hapax.enclave.rig.Samples.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.rig.HostUpload;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.enclave.rig.SealedClient;
import dev.hapax.enclave.rig.Tars;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.PrivacySettings;
import dev.hapax.protocol.calls.PrepareWindowResult;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.keys.Privacy;
import dev.hapax.protocol.recipe.NamedRecipe;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.sealed.ClientMessage.Hint;
import dev.hapax.protocol.shard.Answer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A host chooses an upload's parent, and brings its segments. */
class ParentsTest {
  private static final ByteString FIRST = randomBytes(1, 600_000);
  private static final ByteString SECOND = Samples.edited(FIRST, 2, 5);
  private static final ByteString CLIENT_KEY = randomBytes(3, 32);

  private final MemoryHost host = new MemoryHost(1, 0);
  private final ByteString zone = host.enclaves.newZone(Samples.exact());
  private final ObjectName name = host.newName(zone);
  private final ObjectName sealed = name.toBuilder().setMode(Mode.SEALED).build();

  @Test
  void anotherTenantsObjectIsNoParent() {
    ObjectName other = host.newName(zone);
    Recipe foreign = host.put(other, FIRST);

    for (ObjectName claimed : List.of(other, name)) {
      HostUpload upload = host.begin(name).withParents(List.of(MemoryHost.named(claimed, foreign)));
      assertRefusedAsChanged(() -> upload.send(SECOND));
    }
  }

  /** Otherwise a host could test guesses against a sealed object with uploads of its own. */
  @Test
  void aSealedObjectIsAParentOnlyUnderItsOwnClientKey() {
    Recipe secret = SealedClient.admitted(host, sealed, CLIENT_KEY).put(sealed, FIRST);
    List<NamedRecipe> parents = List.of(MemoryHost.named(sealed, secret));

    assertRefusedAsChanged(() -> host.begin(name).withParents(parents).send(SECOND));
    assertRefusedAsChanged(() ->
        SealedClient.admitted(host, sealed, randomBytes(4, 32))
            .put(sealed, SECOND, parents, List.of()));
  }

  @Test
  void anObjectUnderAReplacedClientKeyIsNoParent() {
    Recipe forged = SealedClient.admitted(host, sealed, CLIENT_KEY).put(sealed, FIRST);
    var client = new SealedClient(host, sealed.getTenantId());
    client.helloAfterRotation(randomBytes(4, 32), CLIENT_KEY);
    assertThat(client.get(sealed, forged)).isEqualTo(FIRST);

    client.put(sealed, SECOND, List.of(MemoryHost.named(sealed, forged)), List.of());

    assertThat(host.comparedBytes).isZero();
  }

  @Test
  void equalLiteralsDoNotShowInTheIndex() {
    Recipe parent = host.put(name, FIRST);
    host.beginOver(name, parent).send(SECOND);
    int entries = host.shards.getFirst().index.size();

    host.beginOver(name, parent).send(SECOND);

    assertThat(host.shards.getFirst().index).hasSize(entries + 1);
  }

  /** The time of an upload shows what it writes, and another tenant decides the segments. */
  @Test
  void whatIsCopiedDoesNotDependOnWhoStoredTheParentsChunksFirst() {
    List<ByteString> files = IntStream.range(0, 400).mapToObj(i -> randomBytes(i, 1000)).toList();
    ByteString filler = randomBytes(-1, 20 << 20);
    List<Long> copied = new ArrayList<>();
    for (boolean isKnown : List.of(false, true)) {
      ByteString shared = host.enclaves.newZone(Samples.exact());
      ObjectName other = host.newName(shared);
      ObjectName own = host.newName(shared);
      if (isKnown) {
        files.forEach(file -> host.put(other, Tars.of(1, List.of(file, randomBytes(-2, 5000)))));
      }
      Recipe parent = host.put(own, Tars.of(1, files).concat(filler));

      HostUpload upload = host.beginOver(own, parent);
      upload.send(
          Tars.of(1, files.stream().map(it -> Samples.flip(it, 500)).toList()).concat(filler));

      copied.add(upload.copiedBytes());
    }
    assertThat(copied.getFirst()).isGreaterThan(300_000).isEqualTo(copied.getLast());
  }

  @Test
  void aSmallUploadIsNotCompared() {
    Recipe parent = host.put(name, FIRST);

    assertRefused(
        Reason.INVALID, () -> host.beginOver(name, parent).send(SECOND.substring(0, 10_000)));
  }

  @Test
  void aPolicyThatHidesRepeatsTakesNoParent() {
    for (Privacy privacy :
        List.of(
            Samples.epochs(1000, 60),
            PrivacySettings.estimated(3, 100),
            PrivacySettings.epochExact(3, 100),
            PrivacySettings.tuned(1.5, 100),
            Samples.exact().toBuilder().setAlwaysWrite(true).build())) {
      ObjectName hidden = host.newName(host.enclaves.newZone(privacy));
      HostUpload upload = host.beginOver(hidden, host.put(hidden, FIRST));

      assertThat(upload.takesParents()).isFalse();
      assertRefused(Reason.INVALID, () -> upload.send(SECOND));
    }
  }

  @Test
  void aChangedSegmentIsRefusedAndTheRightOneIsThenTaken() {
    HostUpload upload = beginOverFirst();
    Window window = upload.feedLast(SECOND);
    Map<Integer, Answer> answers = upload.offerAll(window);
    PrepareWindowResult step = upload.beginComparing(window, answers);
    List<ByteString> changed =
        step.getNeededList().stream().map(it -> Samples.flip(host.body(it), 100)).toList();

    assertRefused(Reason.DAMAGED, () -> upload.bring(window, changed));

    var receipts = new ArrayList<>(upload.compare(window, step));
    receipts.addAll(upload.store(window, answers));
    upload.seal(window, receipts);
    assertThat(upload.copiedBytes()).isPositive();
    assertThat(host.get(name, upload.finish())).isEqualTo(SECOND);
  }

  @Test
  void aComparisonThatIsLeftUnfinishedLosesNothing() {
    HostUpload upload = beginOverFirst();
    Window window = upload.feedLast(SECOND);
    Map<Integer, Answer> answers = upload.offerAll(window);
    PrepareWindowResult step = upload.beginComparing(window, answers);

    upload.seal(window, upload.store(window, answers));

    assertRefused(Reason.INVALID, () -> upload.compare(window, step));
    assertThat(host.get(name, upload.finish())).isEqualTo(SECOND);
  }

  @Test
  void aPageIsRefusedWithoutTheReceiptsForItsLiterals() {
    HostUpload upload = beginOverFirst();
    Window window = upload.feedLast(SECOND);
    Map<Integer, Answer> answers = upload.offerAll(window);
    upload.compare(window, upload.beginComparing(window, answers));

    assertRefused(Reason.INVALID, () -> upload.seal(window, upload.store(window, answers)));
  }

  /** Comparisons with many parents in turn would show the host which ranges are like which. */
  @Test
  void aWindowIsComparedOnceAndAReopenedOneDoesNotNeedItsParent() {
    HostUpload upload = beginOverFirst();
    Window window = upload.feedLast(SECOND);
    upload.store(window);
    assertRefused(Reason.INVALID, () -> upload.beginComparing(window, upload.offerAll(window)));

    host.segments.clear();
    host.shards.getFirst().index.clear();
    Window again = upload.reopen(window);
    assertRefused(Reason.INVALID, () -> upload.store(again));
    upload.seal(again, upload.store(again, upload.offerAll(again)));

    assertThat(host.get(name, upload.finish())).isEqualTo(SECOND);
  }

  @Test
  void openComparisonsFillTheirOwnBudgetAndClosingFreesIt() {
    SealedClient client = SealedClient.admitted(host, sealed, CLIENT_KEY);
    List<NamedRecipe> parents =
        List.of(MemoryHost.named(sealed, client.put(sealed, randomBytes(5, 4 << 20))));
    Hint all = Hint.newBuilder().setLength(1).setParentLength(4 << 20).build();

    // Each of these hints adds all of the parent's rows to the alignment.
    assertRefused(
        Reason.UNAVAILABLE,
        () -> client.put(sealed, FIRST, parents, Collections.nCopies(Limits.MAX_HINTS, all)));

    HostUpload upload = beginOverFirst();
    upload.send(SECOND);
    assertThat(upload.copiedBytes()).isPositive();
  }

  private HostUpload beginOverFirst() {
    return host.beginOver(name, host.put(name, FIRST));
  }
}

package dev.hapax.enclave.hostile;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.rig.HostCollection;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.MemoryShard;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.protocol.PrivacySettings;
import dev.hapax.protocol.calls.BeginLookup;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** A tenant that tests guesses by how much work its uploads cause. */
@ParameterizedClass(name = "top-k {0}")
@ValueSource(ints = {0, 256})
class SendersTest {
  private static final ByteString SECRET = Samples.randomBytes(1, 600_000);

  private final MemoryHost host;
  private final MemoryShard shard;
  private final ByteString zone;
  private final ObjectName owner;
  private final ObjectName guesser;

  SendersTest(int topK) {
    host = new MemoryHost(1, topK);
    shard = host.shards.getFirst();
    zone = host.enclaves.newZone(Samples.exact());
    owner = host.newName(zone);
    guesser = host.newName(zone);
  }

  @Test
  void anothersChunksCostTheWritesOfNewOnesAndAreNotKept() {
    host.put(owner, SECRET);
    long bytes = host.writtenBytes;
    int entries = shard.entriesWritten;
    Recipe copy = host.put(guesser, SECRET);
    assertThat(host.writtenBytes).isEqualTo(2 * bytes);
    assertThat(shard.entriesWritten).isEqualTo(2 * entries);
    assertThat(shard.index.values().stream().map(ByteString::size).distinct()).hasSize(1);
    assertThat(host.segmentBytes()).isEqualTo(bytes);
    assertThat(host.get(guesser, copy)).isEqualTo(SECRET);
  }

  @Test
  void everySenderSkipsItsOwnAlsoAfterARotation() {
    assertWritesOnce(owner);
    assertWritesOnce(guesser);
    shard.rotate(zone);
    shard.restart();
    assertThat(writtenBy(owner) + writtenBy(guesser)).isZero();
  }

  @Test
  void eachLimitedKeyIsASenderOfItsOwn() {
    host.put(owner, SECRET);
    for (int key = 0; key < 12; key++) {
      long before = host.writtenBytes;
      host.beginWithLimitedKey(owner, "key-" + key).send(SECRET);
      long once = host.writtenBytes;
      Recipe recipe = host.beginWithLimitedKey(owner, "key-" + key).send(SECRET);
      assertThat(once - before).isGreaterThan(SECRET.size());
      assertThat(host.writtenBytes).isEqualTo(once);
      collectAllBut(owner, recipe, () -> {});
      host.beginWithLimitedKey(owner, "key-" + key).send(SECRET);
      assertThat(host.writtenBytes).isEqualTo(once);
    }
  }

  @Test
  void theFirstSenderLosesItsRightWithItsLastObject() {
    host.put(guesser, SECRET);
    Recipe kept = host.put(owner, SECRET);
    // The owner's upload brings the shared entries back into top-k in the middle of the sweep.
    collectAllBut(owner, kept, () -> host.put(owner, SECRET));
    assertThat(writtenBy(owner)).isZero();
    assertWritesOnce(guesser);
    assertThat(host.get(owner, kept)).isEqualTo(SECRET);
  }

  @Test
  void aLaterSenderLosesItsRightAndItsEntries() {
    Recipe kept = host.put(owner, SECRET);
    int entries = shard.index.size();
    host.put(guesser, SECRET);
    collectAllBut(owner, kept, () -> {});
    assertThat(shard.index).hasSize(entries);
    assertThat(writtenBy(owner)).isZero();
    assertWritesOnce(guesser);
  }

  @Test
  void aRightThatIsGainedDuringACycleOutlastsIt() {
    Recipe kept = host.put(owner, SECRET);
    collectAllBut(owner, kept, () -> assertWritesOnce(guesser));
    assertThat(writtenBy(guesser)).isZero();
  }

  @Test
  void aRebuiltIndexDoesNotShowWhoWasFirst() {
    host.put(guesser, SECRET);
    shard.index.clear();
    shard.restart();
    BeginLookup.Builder again = MemoryShard.written(List.copyOf(host.segments.values()));
    again.getWrittenBuilder().setRegisteredBefore(true);
    shard.finish(shard.begin(zone, again));
    long stored = host.segmentBytes();
    assertWritesOnce(guesser);
    assertThat(host.segmentBytes()).isEqualTo(stored);
  }

  @Test
  void aLostChunkThatAnotherHasStoredAgainIsNotSkipped() {
    host.put(owner, SECRET);
    host.put(guesser, SECRET);
    var collection = new HostCollection(host, zone);
    for (ByteString id : List.copyOf(host.segments.keySet())) {
      host.segments.compute(id, (_, old) -> old.toBuilder().clearBody().build());
      collection.examine(id);
    }
    host.put(owner, SECRET);
    assertWritesOnce(guesser);
  }

  @Test
  void whereWritesAreCountedNothingIsSkipped() {
    ObjectName counted = host.newName(host.enclaves.newZone(PrivacySettings.estimated(15, 1000)));
    host.put(counted, SECRET);
    long stored = host.segmentBytes();
    assertThat(writtenBy(counted)).isGreaterThan(SECRET.size());
    assertThat(host.segmentBytes()).isEqualTo(stored);
  }

  @Test
  void tenantsThatTrustEachOtherSkipEachOthersChunks() {
    ByteString trusting =
        host.enclaves.newZone(Samples.exact().toBuilder().setTrustedTenants(true).build());
    host.put(host.newName(trusting), SECRET);
    assertThat(writtenBy(host.newName(trusting))).isZero();
  }

  private void assertWritesOnce(ObjectName name) {
    assertThat(writtenBy(name)).isGreaterThan(SECRET.size());
    assertThat(writtenBy(name)).isZero();
  }

  private long writtenBy(ObjectName name) {
    long before = host.writtenBytes;
    host.put(name, SECRET);
    return host.writtenBytes - before;
  }

  private void collectAllBut(ObjectName name, Recipe recipe, Runnable afterTopK) {
    var collection = new HostCollection(host, zone);
    collection.open();
    collection.mark(name, recipe);
    collection.sweepAndCompact(afterTopK);
  }
}
